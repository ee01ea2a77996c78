/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Divides a job's tasks among its nodes. */
#include "tasks.h"

uint64_t berth_job_tasks(const struct berth_search *search)
{
	uint64_t tasks = search->need.least.tasks;

	return tasks ? berth_max(tasks, search->pick_count)
		     : (uint64_t)search->pick_count * search->shape->outline.least_tasks;
}

/* The CPUs that each later node is sure to be left. */
static uint64_t least_grain(const struct berth_demand *demand, const struct berth_node *node)
{
	uint64_t threads = node->threads;

	if (demand->threads_per_core)
		threads = berth_min(threads, demand->threads_per_core);
	if (demand->tasks_per_core)
		threads = berth_min(threads,
				    (uint64_t)demand->tasks_per_core * demand->cpus_per_task);
	return demand->grain == BERTH_BY_SOCKET ? threads * node->cores_per_socket : threads;
}

/*
 * Slurm's users and their bills expect the first nodes to be filled, with only
 * a core or so held back for each later one. Tasks are dealt within those
 * quotas, and only what is left over goes beyond them.
 */
static bool deal_tasks(struct berth_search *search)
{
	const struct berth_request *request = search->request;
	const struct berth_demand *demand = &request->demand;
	struct berth_scratch *scratch = search->scratch;
	uint32_t least = search->shape->outline.least_tasks;
	uint64_t per_task = demand->cpus_per_task;
	uint64_t tasks = berth_job_tasks(search);
	uint64_t cpus =
		berth_max(tasks * per_task, (uint64_t)search->need.least.nodes * demand->min_cpus);

	for (uint32_t i = 0; i < search->pick_count; i++) {
		const struct berth_node *node = &scratch->picks[i].state->kind->node;
		struct berth_hand *hand = &scratch->hands[i];
		uint64_t later = berth_less(search->need.least.nodes, i + 1);
		uint64_t quota =
			berth_min(hand->tasks * per_task,
				  berth_max(berth_less(cpus, later * least_grain(demand, node)),
					    berth_max(demand->min_cpus, least * per_task)));

		cpus = berth_less(cpus, quota);
		scratch->shares[i].tasks = hand->room;
		hand->tasks = 1;
		hand->room = quota / per_task;
		hand->stride =
			request->plane ? request->plane : berth_max(node->threads / per_task, 1);
	}
	tasks = berth_layout_deal(scratch->hands, search->pick_count, tasks - search->pick_count);
	for (uint32_t i = 0; i < search->pick_count; i++)
		scratch->hands[i].room = scratch->shares[i].tasks;
	return !tasks || !berth_layout_deal(scratch->hands, search->pick_count, tasks);
}

static bool spread_tasks(struct berth_search *search)
{
	struct berth_hand *hands = search->scratch->hands;

	for (uint32_t i = 0; i < search->pick_count; i++)
		hands[i].tasks = hands[i].stride = 1;
	return !berth_layout_deal(hands, search->pick_count,
				  berth_job_tasks(search) - search->pick_count);
}

static bool take_required_tasks(struct berth_search *search)
{
	const struct berth_request *request = search->request;
	uint32_t next = 0;

	for (uint32_t i = 0; i < search->pick_count; i++) {
		struct berth_hand *hand = &search->scratch->hands[i];
		bool named = berth_bits_test(request->required, search->scratch->picks[i].node);

		hand->tasks = named ? berth_max(request->required_tasks[next++], 1) : 1;
		if (hand->tasks > hand->room)
			return false;
	}
	return true;
}

bool berth_divide_tasks(struct berth_search *search)
{
	bool named = search->request->required && search->request->required_tasks &&
		     search->need.least.tasks;

	if (named)
		return take_required_tasks(search);
	return search->request->flags & BERTH_SPREAD_TASKS ? spread_tasks(search)
							   : deal_tasks(search);
}
