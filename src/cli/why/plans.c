/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/plans.h"

#include <stdlib.h>
#include <sys/param.h>

#include "cli/hosts.h"
#include "cli/why/candidates.h"

#define SECONDS_IN_A_YEAR ((time_t)365 * 24 * 3600)
/* Each takes a search. In a wider plan, any node is taken to have a substitute. */
#define MOST_NODES_TO_SUBSTITUTE 8

/* 0 stands for never. */
static time_t earlier(time_t first, time_t second)
{
	return first && second ? MIN(first, second) : MAX(first, second);
}

static time_t remove_plans(const struct queue *queue, size_t ahead, struct span span,
			   uint64_t *nodes, bool with_guesses)
{
	time_t first_end = 0;

	for (const struct plan *plan = queue->plans; plan < queue->plans + queue->plan_count;
	     plan++) {
		if (plan->place > ahead || plan->start >= span.end || plan->end <= span.start)
			continue;
		for (size_t i = 0; i < plan->node_count - (with_guesses ? 0 : plan->guessed); i++) {
			if (berth_bits_test(nodes, plan->nodes[i]))
				first_end = earlier(first_end, plan->end);
			berth_bits_clear(nodes, plan->nodes[i]);
		}
	}
	return first_end;
}

time_t remove_planned(const struct queue *queue, size_t ahead, struct span span, uint64_t *nodes)
{
	return remove_plans(queue, ahead, span, nodes, true);
}

void remove_surely_planned(const struct queue *queue, size_t ahead, struct span span,
			   uint64_t *nodes)
{
	remove_plans(queue, ahead, span, nodes, false);
}

void remove_choices(const struct queue *queue, size_t ahead, time_t end, uint64_t *nodes)
{
	for (size_t i = 0; i < queue->choice_count; i++)
		if (queue->choices[i].place <= ahead && queue->choices[i].start < end)
			berth_bits_and_not(nodes, nodes, queue->choices[i].nodes,
					   queue->live->node_count);
}

bool may_be_planned(const node_info_t *node)
{
	return node->node_state & NODE_STATE_PLANNED ||
	       (!MIXED_NODES_SHOW_PLANS && (node->node_state & NODE_STATE_BASE) != NODE_STATE_IDLE);
}

time_t first_plan_on(const struct queue *queue, size_t ahead, const uint64_t *nodes)
{
	time_t first = 0;

	for (const struct plan *plan = queue->plans; plan < queue->plans + queue->plan_count;
	     plan++)
		for (size_t i = 0; plan->place <= ahead && i < plan->node_count; i++)
			if (berth_bits_test(nodes, plan->nodes[i]))
				first = earlier(first, plan->start);
	return first;
}

/* Backfill counts time in steps of bf_resolution. */
static struct plan plan_during(const struct queue *queue, struct span span)
{
	time_t step = queue->scheduler.resolution;

	return (struct plan){ .start = span.start / step * step,
			      .end = (span.end + (PLANS_END_LATE ? step - 1 : 0)) / step * step };
}

struct plan published_plan(const struct queue *queue, const struct competitor *job)
{
	const slurm_job_info_t *record = job->job;
	uint32_t minutes = given32(record->time_min) ? record->time_min : record->time_limit;
	time_t length = MIN(60 * (time_t)MIN(minutes, job->standing.partition->max_time),
			    SECONDS_IN_A_YEAR);
	struct plan plan = plan_during(
		queue, (struct span){ record->start_time, record->start_time + length });

	if (!record->sched_nodes || !record->start_time)
		return plan;

	const uint64_t *partition = live_partition_nodes(queue->live, job->standing.partition);
	char **names = expand_hosts(record->sched_nodes);
	bool inside = true;

	for (char **name = names; *name; name++) {
		uint32_t node = live_node_called(queue->live, *name);

		inside &= berth_bits_test(partition, node);
		*APPEND(plan.nodes, plan.node_count) = node;
	}
	free_hosts(names);
	/* It is then the plan for another of the job's partitions. */
	if (!inside)
		plan.node_count = 0;
	return plan;
}

struct plan plan_for_room(const struct queue *queue, const struct room *room, struct span span)
{
	struct plan plan = plan_during(queue, span);

	for (uint32_t i = 0; i < room->node_count; i++)
		*APPEND(plan.nodes, plan.node_count) = room->shares[i].node;
	return plan;
}

struct plan make_plan(const struct queue *queue, const struct job_trial *trial,
		      const struct position *position, uint32_t *effort)
{
	struct live *live = queue->live;
	struct berth_query query = trial_query(trial, BERTH_WHEN);
	uint64_t *nodes = live_nodes_in(live, NULL);
	struct plan plan = { 0 };
	time_t room_at = 0;

	query.candidates = nodes;
	query.may_evict = offer_preemptees(live, &position->self.standing);
	for (time_t from = live->now; from && *effort && !plan.node_count; --*effort) {
		struct span span = { from, from + trial_seconds(trial) };
		struct room room = { 0 };

		berth_bits_and(nodes, trial->eligible, live->up, live->node_count);

		time_t next = remove_reserved(trial, from, nodes);

		/* A start that the plugin has named is checked only in backfill's rounded steps. */
		time_t end = from == room_at && !PLANS_END_LATE ? plan_during(queue, span).end
								: span.end;

		next = earlier(next, remove_planned(queue, position->most,
						    (struct span){ from, end }, nodes));
		query.from = from > live->now ? from : BERTH_AT_ONCE;
		if (!find_room(trial, &query, &room))
			from = next;
		else if (room.free_at > from)
			from = earlier(next, room_at = room.free_at);
		else
			plan = plan_for_room(queue, &room, span);
		room_free(&room);
	}
	free(nodes);
	return plan;
}

static uint64_t *nodes_of_plan(const struct live *live, const struct plan *plan)
{
	uint64_t *nodes = live_nodes_in(live, NULL);

	for (size_t i = 0; i < plan->node_count; i++)
		berth_bits_set(nodes, plan->nodes[i]);
	return nodes;
}

bool correct_start(const struct queue *queue, const struct job_trial *trial,
		   const struct position *position, struct plan *published, uint32_t *effort)
{
	struct job_trial confined = *trial;

	confined.eligible = nodes_of_plan(queue->live, published);

	struct plan soonest = make_plan(queue, &confined, position, effort);
	bool moves = soonest.node_count &&
		     labs(soonest.start - published->start) > queue->scheduler.resolution;

	if (moves) {
		published->start = soonest.start;
		published->end = soonest.end;
	}
	free(soonest.nodes);
	free(confined.eligible);
	return moves;
}

static bool has_room_by(const struct job_trial *trial, const uint64_t *nodes, time_t moment)
{
	struct berth_query query = trial_query(trial, BERTH_WHEN);
	struct room room = { 0 };

	query.candidates = nodes;
	query.from = moment;

	bool fits = find_room(trial, &query, &room) && room.free_at <= moment;

	room_free(&room);
	return fits;
}

uint64_t *find_choice(const struct queue *queue, const struct job_trial *trial, size_t ahead,
		      struct plan *plan, uint32_t *effort)
{
	const struct live *live = queue->live;
	time_t step = queue->scheduler.resolution;
	struct span span = { plan->start + step, plan->end - step };
	uint64_t *nodes = live_nodes_in(live, NULL);
	size_t sure = 0;

	berth_bits_and(nodes, trial->eligible, live->up, live->node_count);
	remove_reserved(trial, MAX(plan->start, live->now), nodes);
	remove_surely_planned(queue, ahead, span, nodes);
	for (size_t i = 0; i < plan->node_count; i++)
		berth_bits_set(nodes, plan->nodes[i]);

	bool needs_all = berth_bits_count(nodes, live->node_count) == plan->node_count;

	for (size_t i = 0; !needs_all && plan->node_count <= MOST_NODES_TO_SUBSTITUTE &&
			   i < plan->node_count && *effort;
	     i++, --*effort) {
		uint32_t node = plan->nodes[i];

		berth_bits_clear(nodes, node);
		if (!has_room_by(trial, nodes, span.start)) {
			plan->nodes[i] = plan->nodes[sure];
			plan->nodes[sure++] = node;
		}
		berth_bits_set(nodes, node);
	}
	plan->guessed = needs_all ? 0 : plan->node_count - sure;
	if (plan->guessed)
		return nodes;
	free(nodes);
	return NULL;
}

bool plan_is_clear(const struct queue *queue, size_t ahead, const struct plan *plan)
{
	uint64_t *nodes = nodes_of_plan(queue->live, plan);
	/* Rounding alone makes no clash. */
	time_t step = queue->scheduler.resolution;
	bool clear = !remove_planned(queue, ahead,
				     (struct span){ plan->start + step, plan->end - step }, nodes);

	free(nodes);
	return clear;
}
