/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/forecast.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/why/access.h"
#include "cli/why/capture.h"
#include "cli/why/plans.h"
#include "cli/why/rivals.h"

static struct finding check_block(const struct job_trial *trial)
{
	char *text;
	enum block_outcome block = quiet_block(trial, trial->open, &text);
	struct finding finding = { 0 };

	text[strcspn(text, "\n")] = '\0';
	if (block >= BLOCK_LATER)
		finding = block == BLOCK_NEVER ? found(VERDICT_NEVER, CAUSE_REQUEST, "%s", text)
					       : found(VERDICT_LATER, CAUSE_ROOM, "%s", text);
	free(text);
	return finding;
}

struct finding check_possible(const struct job_trial *trial)
{
	struct berth_query query = trial_query(trial, BERTH_EVER);
	const struct claims none = { 0 };

	query.any_nodes = true;
	if (!find_room(trial, &query, NULL))
		return (struct finding){ .verdict = VERDICT_NEVER, .cause = CAUSE_REQUEST };

	struct finding finding =
		worse(worse(check_access(trial), check_block(trial)),
		      worse(check_limits(trial, NULL, none), check_licences(trial, none)));

	return finding.verdict == VERDICT_NEVER ? finding : (struct finding){ 0 };
}

bool has_room(struct queue *queue, const struct job_trial *trial, const struct position *position)
{
	apply_starts(queue, 0);
	return room_now(&(struct turn){ .queue = queue, .trial = trial, .position = position },
			trial->open, NULL);
}

static struct outcome turn_with(struct turn turn, unsigned cautious)
{
	turn.cautious = cautious;
	turn.hopeful = !(cautious & DOUBT_ARRAY);
	turn.reached = backfill_reaches(turn.queue, &turn.position->self,
					cautious & DOUBT_POSITION ? turn.position->most
								  : turn.position->least,
					cautious & DOUBT_DEPTH);
	return take_turn(&turn);
}

static bool starts_with_caution(const struct turn *turn, unsigned cautious)
{
	struct outcome outcome = turn_with(*turn, cautious);

	outcome_free(&outcome);
	return !outcome.finding.verdict;
}

bool starts_for_sure(struct queue *queue, const struct job_trial *trial,
		     const struct position *position)
{
	return !check_access(trial).verdict &&
	       starts_with_caution(
		       &(struct turn){ .queue = queue, .trial = trial, .position = position },
		       ALL_DOUBTS);
}

/* It starts if all doubts go its way, and not if none does. */
static struct finding name_doubt(const struct turn *turn)
{
	unsigned doubt = 1;

	while (doubt < DOUBT_TIMING && starts_with_caution(turn, 2 * doubt - 1))
		doubt *= 2;
	return found(
		VERDICT_UNKNOWN, CAUSE_QUEUE, "there is room for it, but %s.",
		doubt == DOUBT_HIDDEN
			? "PrivateData hides other waiting jobs, for which that room may be kept"
		: doubt == DOUBT_POSITION
			? "a waiting job needs it too, and either could come first"
		: doubt == DOUBT_COMPLETING ? "a job that has ended there is still being cleaned up"
		: doubt == DOUBT_DEPTH
			? "the scheduler may not look that far down the queue, or may plan for other jobs first"
		: doubt == DOUBT_ARRAY
			? "it may be kept for a waiting job array, or a job in several partitions; Slurm shows only one of their plans"
		: doubt == DOUBT_LIMITED
			? "it is planned for a job that is ahead, which Slurm may pass by"
		: doubt == DOUBT_PASSED_BY
			? "a waiting job takes it if Slurm passes by one that cannot start"
			: "it would end within moments of the start of a planned job");
}

/* There is room, and the job is not offered it. */
static struct finding blame_queue(const struct turn *turn)
{
	struct queue *queue = turn->queue;
	size_t ahead = turn->position->least;
	struct room room = { 0 };

	apply_starts(queue, ahead);
	if (!room_now(turn, turn->trial->open, &room))
		return found(
			VERDICT_LATER, CAUSE_QUEUE,
			"There is room for it, but jobs that are ahead in the queue are about to take it.");

	uint64_t *nodes = live_nodes_in(queue->live, NULL);

	for (uint32_t i = 0; i < room.node_count; i++)
		berth_bits_set(nodes, room.shares[i].node);

	time_t planned = first_plan_on(queue, ahead, nodes);

	room_free(&room);
	free(nodes);
	if (!queue->scheduler.backfills)
		return found(
			VERDICT_LATER, CAUSE_QUEUE, "There is room for it, but %s.",
			turn->trial->heterogeneous
				? "only backfill starts a heterogeneous job, and that is off"
				: "jobs here start strictly in order, and one that is ahead is waiting");
	if (!backfill_reaches(queue, &turn->position->self, ahead, false))
		return found(
			VERDICT_LATER, CAUSE_QUEUE,
			"There is room for it, but with %s ahead, the scheduler does not look that far down the queue.",
			counted(ahead, "job").text);
	if (!planned)
		return found(
			VERDICT_LATER, CAUSE_QUEUE,
			"There is room for it, but that is kept for a job that is ahead in the queue.");
	return found(
		VERDICT_LATER, CAUSE_QUEUE,
		"There is room for it, but it would not be done by %s, when a job that is ahead in the queue is planned to start there.",
		time_text(MAX(planned, queue->live->now), queue->live->now).text);
}

/* With bf_licenses, backfill keeps licences for the jobs ahead, and does not show it. */
static bool licences_may_be_planned(const struct turn *turn)
{
	const struct queue *queue = turn->queue;

	for (size_t i = 0; queue->scheduler.plans_licences && i < turn->position->most; i++)
		if (share_a_licence(queue->live, turn->trial->job->licenses,
				    queue->at[i].job->licenses))
			return true;
	return false;
}

static struct finding check_unseen(const struct turn *turn, const struct room *room)
{
	const struct job_trial *trial = turn->trial;
	const struct live *live = trial->live;

	for (uint32_t i = 0; i < room->node_count; i++)
		if (live->nodes->node_array[room->shares[i].node].mcs_label)
			return found(
				VERDICT_UNKNOWN, CAUSE_OTHER,
				"its room is on a node that is kept for one group of jobs (an MCS label).");
	if (licences_may_be_planned(turn))
		return found(VERDICT_UNKNOWN, CAUSE_LICENCES,
			     "its licences may be kept for a job that is ahead in the queue.");
	if (live->conf->accounting_storage_enforce & ENFORCES_LIMITS && trial->association &&
	    !trial->submitted && !live_parent(live, trial->association))
		return found(
			VERDICT_UNKNOWN, CAUSE_LIMIT,
			"nothing in sight is in its way, but PrivateData hides the limits that account %s shares.",
			trial->association->acct);
	return (struct finding){ 0 };
}

struct outcome forecast(struct queue *queue, const struct job_trial *trial,
			const struct position *position)
{
	const struct turn turn = { .queue = queue, .trial = trial, .position = position };
	struct outcome outcome = { .finding = worse(check_possible(trial), check_access(trial)) };

	if (outcome.finding.verdict)
		return outcome;
	outcome = turn_with(turn, ALL_DOUBTS);
	if (!outcome.finding.verdict) {
		outcome.finding =
			worse(check_victims(&turn, &outcome), check_unseen(&turn, &outcome.room));
		outcome.finding = worse(outcome.finding, check_order(&turn, &outcome));
		return outcome;
	}
	outcome_free(&outcome);
	outcome = turn_with(turn, 0);
	outcome_free(&outcome);
	if (!outcome.finding.verdict)
		outcome.finding = name_doubt(&turn);
	else if (outcome.finding.cause == CAUSE_ROOM)
		outcome.finding = has_room(queue, trial, position)
					  ? blame_queue(&turn)
					  : worse(check_block(trial), outcome.finding);
	return outcome;
}
