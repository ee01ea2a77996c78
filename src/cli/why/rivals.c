/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/rivals.h"

#include <stdlib.h>
#include <sys/param.h>

#include "cli/why/access.h"
#include "cli/why/prepare.h"
#include "cli/why/record.h"

/* How many jobs ahead are asked whether they want the room that preemption frees. */
#define MOST_RIVALS 50

/* The cluster's preemptees are the victims. */
static bool needs_their_room_now(const struct job_trial *rival)
{
	struct berth_query query = trial_query(rival, BERTH_NOW);
	struct room room = { 0 };

	query.may_evict = true;

	bool needs = find_room(rival, &query, &room) && room.victim_count &&
		     !check_limits(rival, &room, (struct claims){ 0 }).verdict;

	room_free(&room);
	return needs;
}

/* When it has room if the cluster's preemptees go, whatever is planned for others. */
static time_t soonest_room(const struct job_trial *rival)
{
	struct berth_query query = trial_query(rival, BERTH_WHEN);
	struct room room = { 0 };

	query.may_evict = true;

	time_t moment = find_room(rival, &query, &room) ? room.free_at : UNKNOWN_END;

	room_free(&room);
	return moment;
}

/* With the victims gone it may start, or be planned for a time before the job would end. */
static bool gains_by_victims(const struct turn *turn, const struct outcome *outcome,
			     const struct competitor *job, struct job_trial *rival)
{
	struct live *live = rival->live;
	const struct room *room = &outcome->room;
	bool limited = job->limited || check_limits(rival, NULL, (struct claims){ 0 }).verdict;
	bool released = false;

	for (uint32_t i = 0; i < room->victim_count; i++)
		if (room->victims[i].eviction == BERTH_KILL)
			released |= release_limits(rival, room->victims[i].key) && limited;
	if ((!released && !outcome->by_backfill) || check_access(rival).verdict ||
	    check_limits(rival, NULL, (struct claims){ 0 }).verdict)
		return false;
	offer_victims(live, room->victims, room->victim_count);
	if (needs_their_room_now(rival))
		return true;

	time_t after = soonest_room(rival);

	offer_preemptees(live, &job->standing);

	time_t before = soonest_room(rival);

	return (released || (after < before && !limited)) &&
	       MIN(before, after) <= live->now + trial_seconds(turn->trial);
}

/* Only plans keep it from starting, and it could use one of the job's nodes. */
static bool gains_by_order(const struct turn *turn, const struct outcome *outcome,
			   const struct competitor *job, struct job_trial *rival)
{
	struct berth_query query = trial_query(rival, BERTH_NOW);
	bool shares = false;

	for (uint32_t i = 0; i < outcome->room.node_count; i++)
		shares |= berth_bits_test(rival->open, outcome->room.shares[i].node);
	(void)turn;
	return shares && !job->limited && job->job->sched_nodes && find_room(rival, &query, NULL);
}

typedef bool rival_test(const struct turn *turn, const struct outcome *outcome,
			const struct competitor *job, struct job_trial *rival);

static bool may_take_room(const struct turn *turn, const struct outcome *outcome,
			  const struct competitor *job, rival_test *gains_by)
{
	struct submission submission;
	struct job_trial rival = { .live = turn->queue->live,
				   .job = &submission.job,
				   .partition = job->standing.partition,
				   .submitted = job->job };

	submission_from_record(&submission, job->job);
	trial_begin(&rival);

	bool gains = gains_by(turn, outcome, job, &rival);

	trial_end(&rival);
	free(submission.unexamined);
	return gains;
}

/* Where the main scheduler starts the job, only those that a limit holds back can be ahead. */
static bool has_rival(const struct turn *turn, const struct outcome *outcome, rival_test *gains_by)
{
	struct queue *queue = turn->queue;
	uint32_t asked = 0;

	for (size_t i = 0; i < turn->position->most && asked < MOST_RIVALS; i++) {
		const struct competitor *job = &queue->at[i];

		if ((!outcome->by_backfill && !job->limited) ||
		    !berth_bits_overlap(live_partition_nodes(queue->live, job->standing.partition),
					outcome->offered, queue->live->node_count))
			continue;
		asked++;
		if (may_take_room(turn, outcome, job, gains_by))
			return true;
	}
	return false;
}

/* Whether the room is on other nodes than those of the last alternative in [a|b]. */
static bool is_in_earlier_choice(const struct job_trial *trial, const struct room *room)
{
	const struct node_term *last =
		trial->term_count ? &trial->terms[trial->term_count - 1] : NULL;

	for (uint32_t i = 0; last && !last->count && i < room->node_count; i++)
		if (!berth_bits_test(last->nodes, room->shares[i].node))
			return true;
	return false;
}

struct finding check_victims(const struct turn *turn, const struct outcome *outcome)
{
	const struct room *room = &outcome->room;
	uint32_t grace = 0;
	bool kills = false;

	for (uint32_t i = 0; i < room->victim_count; i++) {
		if (room->victims[i].eviction != BERTH_KILL)
			continue;
		kills = true;
		grace = MAX(grace, grace_time(turn->queue->live, room->victims[i].key));
	}
	if (ONLY_LAST_CHOICE_PREEMPTS && room->victim_count &&
	    is_in_earlier_choice(turn->trial, room))
		return found(
			VERDICT_UNKNOWN, CAUSE_ROOM,
			"it could preempt jobs, but Slurm may do that only for the last choice in its --constraint.");
	if (grace)
		return found(VERDICT_LATER, CAUSE_ROOM,
			     "It preempts %s, after a grace time of up to %s.",
			     counted(room->victim_count, "job").text,
			     counted(grace, "second").text);
	if (kills && has_rival(turn, outcome, gains_by_victims))
		return found(
			VERDICT_UNKNOWN, CAUSE_QUEUE,
			"it can make room by preemption, but a job that is ahead in the queue may take that room.");
	return (struct finding){ 0 };
}

struct finding check_order(const struct turn *turn, const struct outcome *outcome)
{
	if (!turn->queue->order_may_change || !has_rival(turn, outcome, gains_by_order))
		return (struct finding){ 0 };
	return found(
		VERDICT_UNKNOWN, CAUSE_QUEUE,
		"there is room for it, but a waiting job could use it too, and Slurm's order of the queue may change.");
}
