/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Divides a job's tasks among its nodes. */
#include "cons/select/tasks.h"

#include "cons/fit/shape.h"
#include "cons/fit/work.h"
#include "cons/select/context.h"
#include "cons/select/scratch.h"
#include "core/arithmetic.h"

#include <berth/bitstring.h>
#include <berth/layout.h>
#include <berth/machine.h>
#include <berth/request.h>

#include <stdlib.h>

uint64_t berth_job_tasks(const struct berth_search *search)
{
	uint64_t tasks = search->job_totals.least.tasks;

	return tasks ? berth_max(tasks, search->pick_count)
		     : (uint64_t)search->pick_count * search->shape->key.least_tasks;
}

bool berth_has_segments(const struct berth_search *search)
{
	return search->scratch->picks[0].segment && search->request->segment < search->pick_count;
}

static uint64_t cpus_of(const struct berth_pick *pick)
{
	return (uint64_t)pick->state->node_class->cores * pick->state->node_class->node.threads;
}

static int compare_turns(const void *one, const void *other, void *context)
{
	const struct berth_search *search = context;
	const struct berth_pick *a = &search->scratch->picks[*(const uint32_t *)one];
	const struct berth_pick *b = &search->scratch->picks[*(const uint32_t *)other];
	const uint64_t *required = search->request->required;
	bool named = required && berth_bits_test(required, a->node);

	if (required && named != berth_bits_test(required, b->node))
		return named ? -1 : 1;
	/* A contiguous run is filled from end to end. */
	if (!named && a->weight != b->weight && !(search->request->flags & BERTH_CONTIGUOUS))
		return a->weight < b->weight ? -1 : 1;
	if (!named && search->request->demand.flags & BERTH_LEAST_LOADED_NODE) {
		uint64_t free_a = a->state->free_cpus * cpus_of(b);
		uint64_t free_b = b->state->free_cpus * cpus_of(a);

		if (free_a != free_b)
			return free_a > free_b ? -1 : 1;
	}
	return (a->node > b->node) - (a->node < b->node);
}

void berth_order_turns(struct berth_search *search)
{
	uint32_t *turns = search->scratch->turns;
	bool sorted = true;

	for (uint32_t i = 0; i < search->pick_count; i++) {
		turns[i] = i;
		sorted = sorted && (!i || compare_turns(&turns[i - 1], &turns[i], search) < 0);
	}
	if (!sorted && !(search->request->flags & BERTH_SPREAD_TASKS) &&
	    !berth_has_segments(search))
		qsort_r(turns, search->pick_count, sizeof(*turns), compare_turns, search);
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

static uint64_t cpus_kept_back(const struct berth_search *search, uint32_t turn)
{
	const struct berth_pick *pick = &search->scratch->picks[search->scratch->turns[turn]];

	return berth_less(search->job_totals.least.nodes, turn + 1) *
	       least_grain(&search->request->demand, &pick->state->node_class->node);
}

uint64_t berth_tasks_kept_back(const struct berth_search *search, uint32_t turn)
{
	return berth_divide_up(cpus_kept_back(search, turn), search->request->demand.cpus_per_task);
}

/* What is left of a job's CPUs as its nodes are given their part in turn. */
struct cpu_budget {
	const struct berth_search *search;
	uint64_t cpus;
};

static struct cpu_budget cpu_budget_of(const struct berth_search *search)
{
	const struct berth_demand *demand = &search->request->demand;
	/* Nodes beyond the fewest bring no CPUs to share out. */
	uint64_t tasks = search->job_totals.least.tasks ? berth_job_tasks(search)
							: (uint64_t)search->job_totals.least.nodes *
								  search->shape->key.least_tasks;

	/* A floor that Slurm has worked out for memory is each node's whole quota. */
	if (demand->flags & BERTH_MIN_CPUS_UNCHARGED)
		return (struct cpu_budget){ .search = search };
	return (struct cpu_budget){
		.search = search,
		.cpus = berth_max(tasks * demand->cpus_per_task,
				  (uint64_t)search->job_totals.least.nodes * demand->min_cpus),
	};
}

/*
 * In tasks, of which the node could take `most`. Slurm's users and their bills expect the first
 * nodes to be filled, with only a core or so held back for each later one.
 */
static uint32_t next_quota(struct cpu_budget *left, uint32_t turn, uint32_t most)
{
	const struct berth_search *search = left->search;
	const struct berth_demand *demand = &search->request->demand;
	uint64_t per_task = demand->cpus_per_task;
	uint64_t least = berth_max(demand->min_cpus, search->shape->key.least_tasks * per_task);
	uint64_t cpus =
		berth_min(most * per_task,
			  berth_max(berth_less(left->cpus, cpus_kept_back(search, turn)), least));

	left->cpus = berth_less(left->cpus, cpus);
	return cpus / per_task;
}

/* A job that outgrows its quotas is not held to its devices' sockets, and pays for the others. */
static bool quotas_bind(const struct berth_search *search)
{
	return search->reach == BERTH_NEAR && search->request->demand.grain == BERTH_BY_SOCKET;
}

/* Gives a second task to each node whose first has left a thread free. Returns the tasks left. */
static uint64_t fill_first_cores(struct berth_search *search, uint64_t tasks)
{
	for (uint32_t i = 0; tasks && i < search->pick_count; i++) {
		struct berth_task_quota *quota = &search->scratch->quotas[i];

		if (quota->stride > 1 && quota->room > 1) {
			quota->tasks++;
			tasks--;
		}
	}
	return tasks;
}

/* Tasks are dealt within the quotas, and only what is left over goes beyond them. */
static bool deal_tasks(struct berth_search *search)
{
	const struct berth_request *request = search->request;
	struct berth_scratch *scratch = search->scratch;
	struct cpu_budget left = cpu_budget_of(search);
	bool even = request->flags & BERTH_SPREAD_TASKS || berth_has_segments(search);
	uint64_t tasks = berth_job_tasks(search) - search->pick_count;

	for (uint32_t turn = 0; turn < search->pick_count; turn++) {
		uint32_t i = scratch->turns[turn];
		struct berth_task_quota *quota = &scratch->quotas[i];
		uint32_t threads = scratch->picks[i].state->node_class->node.threads;

		scratch->most_tasks[i] = quota->room;
		quota->room = even ? quota->tasks : next_quota(&left, turn, quota->tasks);
		quota->tasks = 1;
		quota->stride = request->plane
					? request->plane
					: berth_max(threads / request->demand.cpus_per_task, 1);
	}
	if (!tasks)
		return true;
	if (!request->plane)
		tasks = fill_first_cores(search, tasks);
	tasks = berth_layout_deal(scratch->quotas, search->pick_count, tasks);
	if (tasks && quotas_bind(search))
		return false;
	for (uint32_t i = 0; i < search->pick_count; i++)
		scratch->quotas[i].room = scratch->most_tasks[i];
	return !tasks || !berth_layout_deal(scratch->quotas, search->pick_count, tasks);
}

/* Each node keeps the tasks that it should take, even if together those are too many. */
static bool fill_bound_cores(struct berth_search *search)
{
	struct berth_task_quota *quotas = search->scratch->quotas;
	struct cpu_budget left = cpu_budget_of(search);
	uint64_t tasks = 0;

	for (uint32_t turn = 0; turn < search->pick_count; turn++) {
		uint32_t i = search->scratch->turns[turn];

		if (search->request->flags & BERTH_FILL_WITHIN_TOTAL)
			quotas[i].tasks = next_quota(&left, turn, quotas[i].tasks);
		tasks += quotas[i].tasks;
	}
	return tasks >= berth_job_tasks(search);
}

/* With a total of GRES, spread tasks are dealt one at a time; without, a core's at a time. */
static bool spreads_singly(const struct berth_request *request)
{
	for (uint32_t g = 0; request->flags & BERTH_SPREAD_TASKS && g < request->gres_count; g++)
		if (request->gres[g].per_job || request->gres[g].per_task)
			return true;
	return false;
}

static bool spread_tasks(struct berth_search *search)
{
	struct berth_task_quota *quotas = search->scratch->quotas;

	for (uint32_t i = 0; i < search->pick_count; i++)
		quotas[i].tasks = quotas[i].stride = 1;
	return !berth_layout_deal(quotas, search->pick_count,
				  berth_job_tasks(search) - search->pick_count);
}

static bool take_required_tasks(struct berth_search *search)
{
	const struct berth_request *request = search->request;
	uint32_t next = 0;

	for (uint32_t i = 0; i < search->pick_count; i++) {
		struct berth_task_quota *quota = &search->scratch->quotas[i];
		bool named = berth_bits_test(request->required, search->scratch->picks[i].node);
		uint32_t most = quotas_bind(search) ? quota->tasks : quota->room;

		quota->tasks = named ? berth_max(request->required_tasks[next++], 1) : 1;
		if (quota->tasks > most)
			return false;
	}
	return true;
}

bool berth_divide_tasks(struct berth_search *search)
{
	bool named = search->request->required && search->request->required_tasks &&
		     search->job_totals.least.tasks;

	if (named)
		return take_required_tasks(search);
	if (search->request->flags & BERTH_FILL_BOUND_CORES && search->reach == BERTH_NEAR)
		return fill_bound_cores(search);
	return spreads_singly(search->request) ? spread_tasks(search) : deal_tasks(search);
}
