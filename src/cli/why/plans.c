/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/plans.h"

#include <stdlib.h>
#include <sys/param.h>

#include "cli/hosts.h"
#include "cli/why/candidates.h"

#define SECONDS_IN_A_YEAR ((time_t)365 * 24 * 3600)

/* 0 stands for never. */
static time_t earlier(time_t first, time_t second)
{
	return first && second ? MIN(first, second) : MAX(first, second);
}

time_t remove_planned(const struct queue *queue, size_t ahead, struct span span, uint64_t *nodes)
{
	time_t first_end = 0;

	for (const struct plan *plan = queue->plans; plan < queue->plans + queue->plan_count;
	     plan++) {
		if (plan->place > ahead || plan->start >= span.end || plan->end <= span.start)
			continue;
		for (size_t i = 0; i < plan->node_count; i++) {
			if (berth_bits_test(nodes, plan->nodes[i]))
				first_end = earlier(first_end, plan->end);
			berth_bits_clear(nodes, plan->nodes[i]);
		}
	}
	return first_end;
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

	query.candidates = nodes;
	query.may_evict = offer_preemptees(live, &position->self.standing);
	for (time_t from = live->now; from && *effort && !plan.node_count; --*effort) {
		struct span span = { from, from + trial_seconds(trial) };
		struct room room = { 0 };

		berth_bits_and(nodes, trial->eligible, live->up, live->node_count);

		time_t next = remove_reserved(trial, from, nodes);

		next = earlier(next, remove_planned(queue, position->most, span, nodes));
		query.from = from > live->now ? from : BERTH_AT_ONCE;
		if (!find_room(trial, &query, &room))
			from = next;
		else if (room.free_at > from)
			from = earlier(next, room.free_at);
		else
			plan = plan_for_room(queue, &room, span);
		room_free(&room);
	}
	free(nodes);
	return plan;
}

bool plan_is_clear(const struct queue *queue, size_t ahead, const struct plan *plan)
{
	uint64_t *nodes = live_nodes_in(queue->live, NULL);
	/* Rounding alone makes no clash. */
	time_t step = queue->scheduler.resolution;

	for (size_t i = 0; i < plan->node_count; i++)
		berth_bits_set(nodes, plan->nodes[i]);

	bool clear = !remove_planned(queue, ahead,
				     (struct span){ plan->start + step, plan->end - step }, nodes);

	free(nodes);
	return clear;
}
