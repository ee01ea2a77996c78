/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/turn.h"

#include <stdlib.h>
#include <string.h>

#include "cli/why/capture.h"
#include "cli/why/plans.h"

/* Between the answer and the job's arrival. */
#define SECONDS_TO_SUBMIT 10

static size_t ahead_in(const struct turn *turn)
{
	return turn->cautious & DOUBT_POSITION ? turn->position->most : turn->position->least;
}

static struct claims hold_starts(struct queue *queue, size_t ahead, unsigned cautious)
{
	static struct claim *claims;
	struct berth_cluster *cluster = queue->live->cluster;
	size_t count = 0;

	claims = allocated(reallocarray(claims, queue->start_count + 1, sizeof(*claims)));
	for (const struct start *start = queue->starts; start < queue->starts + queue->start_count;
	     start++) {
		const struct berth_allocation allocation = { start->room.node_count,
							     start->room.shares };

		if (start->place > ahead || (start->doubtful && !(cautious & DOUBT_PASSED_BY))) {
			berth_cluster_remove(cluster, start->job.key);
			continue;
		}
		claims[count++] = start->claim;
		if (!berth_cluster_holds(cluster, start->job.key) &&
		    !berth_cluster_add(cluster, &start->job, &allocation))
			allocated(NULL);
	}
	return (struct claims){ claims, count };
}

struct claims apply_starts(struct queue *queue, size_t ahead)
{
	return hold_starts(queue, ahead, 0);
}

bool room_now(const struct turn *turn, const uint64_t *nodes, struct room *room)
{
	struct berth_query query = trial_query(turn->trial, BERTH_NOW);

	query.candidates = nodes;
	if (quiet_block(turn->trial, nodes, NULL) >= BLOCK_LATER)
		return false;
	if (find_room(turn->trial, &query, room))
		return true;
	query.may_evict = offer_preemptees(turn->queue->live, &turn->position->self.standing);
	return query.may_evict && find_room(turn->trial, &query, room);
}

static uint64_t *nodes_ready(const struct turn *turn)
{
	const struct live *live = turn->queue->live;
	uint64_t *nodes = live_nodes_in(live, NULL);

	berth_bits_copy(nodes, turn->trial->open, live->node_count);
	if (turn->cautious & DOUBT_COMPLETING)
		berth_bits_and_not(nodes, nodes, live->completing, live->node_count);
	return nodes;
}

static bool fears_hidden(const struct turn *turn)
{
	return turn->cautious & DOUBT_HIDDEN && turn->queue->partly_hidden;
}

/* NULL if the main scheduler does not try the job. */
static uint64_t *offer_in_order(const struct turn *turn)
{
	const struct queue *queue = turn->queue;
	const char *reservation = turn->trial->job->reservation;

	if (turn->trial->heterogeneous || fears_hidden(turn))
		return NULL;

	uint64_t *nodes = nodes_ready(turn);

	for (const struct closure *closure = queue->closures;
	     closure < queue->closures + queue->closure_count; closure++) {
		if (closure->place > ahead_in(turn) ||
		    (closure->doubtful && !(turn->cautious & DOUBT_LIMITED)))
			continue;
		if (closure->nodes)
			berth_bits_and_not(nodes, nodes, closure->nodes, queue->live->node_count);
		if (closure->reservation && reservation &&
		    strcmp(closure->reservation, reservation) == 0)
			berth_bits_clear_all(nodes, queue->live->node_count);
	}
	return nodes;
}

/* Likewise for backfill. */
static uint64_t *offer_by_backfill(const struct turn *turn)
{
	const struct queue *queue = turn->queue;
	const struct scheduler *scheduler = &queue->scheduler;
	const struct live *live = queue->live;
	/* Backfill takes such a job to be gone in a minute, since it can be preempted. */
	bool yields = trial_qos_has(turn->trial, QOS_FLAG_NO_RESERVE) && live->conf->preempt_mode;
	struct span span = { live->now,
			     live->now + 1 + (yields ? 60 : trial_seconds(turn->trial)) };

	if (!turn->reached || (turn->cautious & DOUBT_DEPTH && ahead_in(turn) > queue->known) ||
	    (fears_hidden(turn) && scheduler->queue_length >= scheduler->depths[DEPTH_ALL]))
		return NULL;
	if (turn->cautious & DOUBT_TIMING)
		span.end += scheduler->interval + SECONDS_TO_SUBMIT;

	uint64_t *nodes = nodes_ready(turn);

	if (turn->hopeful)
		remove_surely_planned(queue, ahead_in(turn), span, nodes);
	else
		remove_planned(queue, ahead_in(turn), span, nodes);
	if (turn->cautious & DOUBT_ARRAY)
		remove_choices(queue, ahead_in(turn), span.end, nodes);
	BERTH_FOR_EACH_BIT(node, nodes, fears_hidden(turn) ? live->node_count : 0)
		if (may_be_planned(&live->nodes->node_array[node]))
			berth_bits_clear(nodes, node);
	return nodes;
}

/* Takes over the set. */
static struct outcome try_offer(const struct turn *turn, uint64_t *nodes, struct claims claims)
{
	struct outcome outcome = { .finding = { .verdict = VERDICT_LATER, .cause = CAUSE_ROOM },
				   .offered = nodes };

	if (nodes && room_now(turn, nodes, &outcome.room))
		outcome.finding = check_limits(turn->trial, &outcome.room, claims);
	return outcome;
}

struct outcome take_turn(const struct turn *turn)
{
	struct claims claims = hold_starts(turn->queue, ahead_in(turn), turn->cautious);
	struct outcome first = { .finding = worse(check_limits(turn->trial, NULL, claims),
						  check_licences(turn->trial, claims)) };

	if (first.finding.verdict)
		return first;
	first = try_offer(turn, offer_in_order(turn), claims);
	if (!first.finding.verdict)
		return first;

	struct outcome second = try_offer(turn, offer_by_backfill(turn), claims);

	second.by_backfill = true;
	if (second.finding.cause == CAUSE_ROOM)
		second.finding = first.finding;
	outcome_free(&first);
	return second;
}

void outcome_free(struct outcome *outcome)
{
	room_free(&outcome->room);
	free(outcome->offered);
	outcome->offered = NULL;
}
