/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How many CPUs and tasks a node can give, GRES aside. */
#include "cons/fit/cpus.h"

#include "cons/fit/shape.h"
#include "cons/fit/work.h"
#include "cons/index/machine.h"
#include "cons/index/state.h"
#include "core/arithmetic.h"

#include <berth/bitstring.h>
#include <berth/machine.h>
#include <berth/request.h>

static bool allows_job(const struct berth_state *state, const struct berth_demand *demand)
{
	static const uint32_t conflicts[] = {
		[BERTH_OWN_CORES] = BERTH_HAS_OWN_NODES | BERTH_HAS_FOREIGN_SHARER,
		[BERTH_SHARED_CORES] = BERTH_HAS_OWN_NODES | BERTH_HAS_OWN_CORES,
		[BERTH_OWN_NODES] = BERTH_HAS_JOB,
	};
	const struct berth_node_class *node_class = state->node_class;

	if (state->flags & conflicts[demand->sharing] ||
	    (demand->flags & BERTH_ALL_MEMORY && state->memory_used) ||
	    demand->memory > berth_less(node_class->node.memory, state->memory_used))
		return false;
	return !(demand->flags & BERTH_WHOLE_NODE) ||
	       (state->free_cpus == node_class->usable_cores * node_class->node.threads &&
		!(state->flags & BERTH_HAS_GRES_USED));
}

/* The node's own spare cores count first. Any more come from each socket in turn. */
static void specialise(struct berth_fit_work *fit, uint32_t spare)
{
	const struct berth_node *node = fit->node;
	uint32_t cores = fit->state->node_class->cores;
	bool lowest = fit->demand->flags & BERTH_SPECIALISE_FIRST;

	berth_bits_set_range(fit->whole, 0, cores);
	for (uint32_t core = 0; node->specialised && core < cores && spare; core++) {
		if (berth_bits_test(node->specialised, core)) {
			berth_bits_clear(fit->whole, core);
			spare--;
		}
	}
	for (uint32_t turn = 0; turn < cores && spare; turn++) {
		uint32_t core =
			turn % node->sockets * node->cores_per_socket + turn / node->sockets;

		core = lowest ? core : cores - 1 - core;
		spare -= berth_bits_test(fit->whole, core);
		berth_bits_clear(fit->whole, core);
	}
}

static void open_whole_node(struct berth_fit_work *fit)
{
	const struct berth_demand *demand = fit->demand;
	const struct berth_node_class *node_class = fit->state->node_class;
	uint32_t width = fit->node->cores_per_socket;
	uint32_t spare = node_class->cores - node_class->usable_cores;

	if (demand->flags & BERTH_SPECIALISE)
		spare = demand->spare_cores;
	else if (demand->spare_threads && fit->node->threads == 1)
		spare = demand->spare_threads;
	berth_bits_clear_all(fit->whole, node_class->cores);
	specialise(fit, spare);
	for (uint32_t s = 0; s < fit->node->sockets; s++)
		fit->sockets[s] = (struct berth_socket){
			.cores = berth_bits_count_range(fit->whole, (size_t)s * width,
							(size_t)(s + 1) * width),
		};
	if (demand->spare_threads && fit->node->threads > 1)
		fit->cpu_limit = berth_less((uint64_t)node_class->cores * fit->node->threads,
					    demand->spare_threads);
}

static void open_sockets(struct berth_fit_work *fit)
{
	const uint16_t *general = berth_state_general(fit->state);
	bool unlocks = fit->state->node_class->restricted && fit->shape->key.gres_count;

	for (uint32_t s = 0; s < fit->node->sockets; s++) {
		uint32_t restricted = unlocks ? berth_state_restricted(fit->state)[s] : 0;
		uint32_t cores = general[s] + restricted;

		if (fit->demand->grain == BERTH_BY_SOCKET && cores < fit->node->cores_per_socket)
			cores = restricted = 0;
		fit->sockets[s] = (struct berth_socket){ .cores = cores, .restricted = restricted };
	}
}

static bool obey_partition(struct berth_fit_work *fit)
{
	const struct berth_demand *demand = fit->demand;
	const struct berth_state *state = fit->state;
	bool counted = state->flags & BERTH_COUNTS_PARTITION;
	bool whole = demand->flags & BERTH_WHOLE_NODE;
	uint64_t threads = fit->node->threads;
	uint64_t held = 0;
	uint64_t cores = 0;

	for (uint32_t s = 0; s < fit->node->sockets; s++) {
		struct berth_socket *socket = &fit->sockets[s];
		uint32_t here = counted ? berth_state_partition(state)[s] : 0;
		uint64_t allowed = berth_less(demand->partition_socket_cpus / threads, here);

		if (demand->partition_socket_cpus && socket->cores > allowed) {
			if (whole)
				return false;
			socket->cores = allowed;
		}
		held += here;
		cores += socket->cores;
	}
	if (!demand->partition_cpus)
		return true;
	fit->cpu_limit =
		berth_min(fit->cpu_limit, berth_less(demand->partition_cpus, held * threads));
	return !whole || cores * threads <= berth_less(demand->partition_cpus, held * threads);
}

static bool obey_socket_options(struct berth_fit_work *fit)
{
	const struct berth_demand *demand = fit->demand;
	uint64_t tasks = demand->tasks_per_socket;
	uint64_t most = tasks && !(demand->flags & BERTH_WHOLE_NODE)
				? berth_fit_cores_for(fit, tasks, tasks * demand->cpus_per_task)
				: UINT32_MAX;
	uint32_t usable = 0;

	/* A floor of CPUs may need more cores than the tasks do. */
	if (demand->min_cpus)
		most = berth_max(most,
				 berth_divide_up(demand->min_cpus,
						 (uint64_t)fit->threads * fit->node->sockets));
	for (uint32_t s = 0; s < fit->node->sockets; s++) {
		struct berth_socket *socket = &fit->sockets[s];

		if (socket->cores < demand->cores_per_socket)
			socket->cores = 0;
		socket->cores = berth_min(socket->cores, most);
		usable += socket->cores > 0;
	}
	return usable >= demand->sockets;
}

uint32_t berth_fit_charged_threads(const struct berth_fit_work *fit)
{
	uint32_t asked = fit->demand->threads_per_core;

	return asked ? berth_min(asked, fit->node->threads) : fit->node->threads;
}

/* Memory per CPU is charged for whatever the grain rounds the job up to. */
static void obey_memory(struct berth_fit_work *fit)
{
	uint64_t cpus = berth_min(fit->memory / fit->demand->memory_per_cpu, UINT32_MAX);

	if (fit->demand->grain == BERTH_BY_CPU)
		fit->cpu_limit = berth_min(fit->cpu_limit, cpus);
	else
		fit->core_limit = cpus / berth_fit_charged_threads(fit);
	if (fit->demand->grain == BERTH_BY_SOCKET)
		fit->socket_limit = fit->core_limit / fit->node->cores_per_socket;
}

uint64_t berth_fit_cores_for(const struct berth_fit_work *fit, uint64_t tasks, uint64_t cpus)
{
	return berth_max(tasks * fit->task_cores, berth_divide_up(cpus, fit->threads));
}

bool berth_fit_measure(struct berth_fit_work *fit)
{
	const struct berth_shape_key *key = &fit->shape->key;
	const struct berth_demand *demand = fit->demand;
	uint32_t sockets = 0;
	uint32_t cores = 0;

	for (uint32_t s = 0; s < fit->node->sockets && sockets < fit->socket_limit; s++) {
		cores += fit->sockets[s].cores;
		sockets += fit->sockets[s].cores > 0;
	}
	fit->cores = berth_min(cores, fit->core_limit);
	fit->cpus = berth_min((uint64_t)fit->cores * fit->threads, fit->cpu_limit);

	uint64_t tasks = fit->cpus / demand->cpus_per_task;

	if (fit->task_cores)
		tasks = berth_min(tasks, fit->cores / fit->task_cores);
	if (demand->tasks_per_socket)
		tasks = berth_min(tasks, (uint64_t)sockets * demand->tasks_per_socket);
	if (demand->flags & BERTH_WHOLE_NODE &&
	    berth_times(tasks * demand->cpus_per_task, demand->memory_per_cpu) > fit->memory)
		return false;
	if (tasks && demand->flags & BERTH_OVERCOMMIT)
		tasks = key->most_tasks;
	fit->tasks = fit->balanced_tasks = berth_min(tasks, key->most_tasks);
	return fit->tasks >= fit->least_tasks && fit->cpus >= demand->min_cpus;
}

bool berth_fit_cpus(struct berth_fit_work *fit, const struct berth_shape *shape,
		    const struct berth_state *state)
{
	const struct berth_demand *demand = &shape->key.demand;
	uint32_t per_task = demand->cpus_per_task;

	if (!state->free_cpus || !allows_job(state, demand))
		return false;
	fit->shape = shape;
	fit->demand = demand;
	fit->state = state;
	fit->node = &state->node_class->node;
	fit->memory = berth_less(fit->node->memory, state->memory_used);
	fit->socket_limit = fit->core_limit = fit->cpu_limit = UINT32_MAX;
	fit->bound_sockets = 0;
	fit->least_tasks = shape->key.least_tasks;
	fit->threads = berth_fit_charged_threads(fit);
	if (demand->tasks_per_core)
		fit->threads = berth_min(fit->threads, (uint64_t)demand->tasks_per_core * per_task);
	fit->task_cores = demand->tasks_per_core == 1 ? berth_divide_up(per_task, fit->threads) : 0;

	if (demand->flags & BERTH_WHOLE_NODE) {
		open_whole_node(fit);
	} else {
		open_sockets(fit);
		if (demand->memory_per_cpu)
			obey_memory(fit);
	}
	if ((demand->partition_cpus || demand->partition_socket_cpus) && !obey_partition(fit))
		return false;
	return obey_socket_options(fit) && berth_fit_measure(fit);
}
