/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns one node's part of a job into cores by socket, devices, and what is charged for them. */
#include "cons/fit/place.h"

#include "cons/fit/binding.h"
#include "cons/fit/cpus.h"
#include "cons/fit/devices.h"
#include "cons/fit/gres.h"
#include "cons/fit/job_totals.h"
#include "cons/fit/shape.h"
#include "cons/fit/sockets.h"
#include "cons/fit/work.h"
#include "cons/index/state.h"
#include "core/arithmetic.h"

#include <berth/bitstring.h>
#include <berth/cluster.h>

#include <string.h>

struct placing {
	struct berth_fit_work *fit;
	const struct berth_portion *portion;

	uint64_t counts[BERTH_MAX_GRES];
	uint64_t cpus;	       /* that the job needs here */
	uint64_t cores;	       /* that hold them */
	uint64_t spread_cores; /* of those, how many are dealt over the sockets */
};

static void count_gres(struct placing *placing, const struct berth_shape *shape)
{
	const struct berth_portion *portion = placing->portion;

	for (uint32_t g = 0; g < shape->key.gres_count; g++)
		placing->counts[g] = berth_count_for(&shape->gres_requests[g], portion->tasks,
						     portion->counts[g]);
}

/* Enforced binding takes a core on each of these. */
static uint32_t sockets_to_touch(const struct berth_fit_work *fit)
{
	uint32_t open = 0;

	if (fit->bound_sockets || fit->count_only || !(fit->demand->flags & BERTH_BIND_WHOLE_CORES))
		return fit->bound_sockets;
	for (uint32_t s = 0; s < fit->node->sockets; s++)
		open += fit->sockets[s].cores > 0;
	return berth_min(berth_min(open, fit->cores), fit->socket_limit);
}

static bool size_up(struct placing *placing)
{
	const struct berth_fit_work *fit = placing->fit;
	const struct berth_demand *demand = fit->demand;
	uint64_t tasks = placing->portion->tasks;

	if (tasks > fit->tasks)
		return false;
	placing->cpus = 0;
	for (uint32_t g = 0; g < fit->shape->key.gres_count; g++)
		// NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): all are set
		placing->cpus += placing->counts[g] * fit->shape->gres_requests[g].cpus_each;
	if (demand->flags & BERTH_OVERCOMMIT)
		tasks = berth_min(tasks, fit->task_cores ? fit->cores / fit->task_cores
							 : fit->cpus / demand->cpus_per_task);
	placing->cpus = berth_max(placing->cpus, tasks * demand->cpus_per_task);
	placing->cores = berth_fit_cores_for(fit, tasks, placing->cpus);

	uint64_t floor = demand->flags & BERTH_MIN_CPUS_UNCHARGED ? 0 : demand->min_cpus;

	placing->cpus = berth_max(placing->cpus, floor);

	/* Threads that the tasks leave idle count towards a floor, where they are paid for. */
	bool spare_count = fit->shape->key.tasks_given && demand->grain != BERTH_BY_CPU;

	/* So do the spare cores of whole sockets, unless the job says which sockets it needs. */
	bool by_sockets = spare_count && demand->grain == BERTH_BY_SOCKET &&
			  !demand->tasks_per_socket && !(demand->flags & BERTH_ENFORCE_BINDING);

	placing->spread_cores = by_sockets ? placing->cores : UINT64_MAX;
	placing->cores = berth_max(
		placing->cores, berth_divide_up(floor, spare_count ? berth_fit_charged_threads(fit)
								   : fit->threads));
	if (demand->flags & BERTH_ENFORCE_BINDING && placing->cores < sockets_to_touch(fit)) {
		placing->cores = sockets_to_touch(fit);
		placing->cpus = berth_min(placing->cores * fit->threads, fit->cpus);
	}
	if (demand->flags & BERTH_BIND_WHOLE_CORES && !fit->count_only)
		placing->cpus = berth_max(placing->cpus,
					  berth_min(placing->cores * fit->threads, fit->cpus));
	return placing->cpus <= fit->cpus && placing->cores <= fit->cores;
}

static uint64_t tasks_that_fit(const struct berth_fit_work *fit)
{
	uint64_t cores = 0;

	for (uint32_t s = 0; s < fit->node->sockets; s++)
		cores += fit->sockets[s].cores;
	return fit->task_cores ? cores / fit->task_cores
			       : cores * fit->threads / fit->demand->cpus_per_task;
}

static uint64_t cores_to_draw_on(const struct placing *placing, uint64_t tasks, uint64_t cpus)
{
	const struct berth_fit_work *fit = placing->fit;

	cpus = berth_max(cpus, tasks * fit->demand->cpus_per_task);
	return berth_max(berth_fit_cores_for(fit, tasks, cpus), placing->cores);
}

/* Narrows the sockets to the cores that the job draws on, which decides how it spreads. */
static void narrow(const struct placing *placing)
{
	struct berth_fit_work *fit = placing->fit;
	const struct berth_shape_key *key = &fit->shape->key;
	uint64_t tasks = fit->demand->tasks_per_node;
	uint64_t cpus = 0;

	if (key->gres_count && fit->count_only)
		return;
	if (!key->gres_count) {
		if (!tasks || fit->task_cores > 1)
			tasks = tasks_that_fit(fit);
		berth_keep_first_cores(fit, cores_to_draw_on(placing, tasks, 0));
	} else if (fit->demand->flags & BERTH_ENFORCE_BINDING && fit->bound_sockets) {
		berth_keep_bound_cores(fit, placing->cores);
	} else if (fit->demand->grain != BERTH_BY_SOCKET) {
		for (uint32_t g = 0; g < key->gres_count; g++)
			cpus += fit->gres[g] * berth_cpus_beside(fit, &fit->shape->gres_requests[g],
								 placing->portion->reach);
		tasks = cpus || key->tasks_given ? fit->balanced_tasks : tasks_that_fit(fit);
		berth_keep_bound_cores(fit, cores_to_draw_on(placing, tasks, cpus));
	}
}

static uint32_t used_sockets(const struct berth_fit_work *fit)
{
	uint32_t used = 0;

	for (uint32_t s = 0; s < fit->node->sockets; s++)
		used += fit->sockets[s].taken > 0;
	return used;
}

static bool round_up_to_sockets(struct placing *placing)
{
	struct berth_fit_work *fit = placing->fit;

	if (fit->demand->grain != BERTH_BY_SOCKET)
		return true;
	for (uint32_t s = 0; s < fit->node->sockets; s++) {
		if (fit->sockets[s].taken) {
			fit->sockets[s].taken = fit->node->cores_per_socket;
			fit->sockets[s].restricted = fit->state->node_class->restricted
							     ? berth_state_restricted(fit->state)[s]
							     : 0;
		}
	}
	placing->cores = (uint64_t)used_sockets(fit) * fit->node->cores_per_socket;
	return used_sockets(fit) <= fit->socket_limit;
}

/*
 * A limit on each socket's tasks is mostly kept by one on its cores. A floor of CPUs lifts
 * that, and the job may then come to too few sockets. Returns how many it needs in that case.
 */
static uint32_t sockets_for_tasks(const struct placing *placing)
{
	const struct berth_demand *demand = placing->fit->demand;

	if (!demand->tasks_per_socket || !demand->min_cpus || demand->flags & BERTH_OVERCOMMIT)
		return 0;
	return berth_min(berth_divide_up(placing->portion->tasks, demand->tasks_per_socket),
			 placing->cores);
}

static bool take_cores(struct placing *placing, bool pack)
{
	struct berth_fit_work *fit = placing->fit;
	uint32_t sockets = sockets_for_tasks(placing);

	for (uint32_t s = 0; sockets && s < fit->node->sockets; s++)
		fit->sockets[s].open = fit->sockets[s].cores;
	narrow(placing);
	if (!pack)
		berth_cycle_sockets(fit, berth_min(placing->cores, placing->spread_cores));
	/* Alternating may touch more whole sockets than there is memory for. */
	if (pack || used_sockets(fit) > fit->socket_limit ||
	    (uint64_t)used_sockets(fit) * fit->node->cores_per_socket < placing->cores)
		berth_pack_sockets(fit, placing->cores);
	if (sockets && used_sockets(fit) < sockets)
		berth_spread_sockets(fit, placing->cores, sockets);
	return round_up_to_sockets(placing);
}

static void take_whole_node(struct placing *placing)
{
	struct berth_fit_work *fit = placing->fit;

	for (uint32_t s = 0; s < fit->node->sockets; s++)
		fit->sockets[s].taken = fit->sockets[s].cores;
	placing->cores = berth_bits_count(fit->whole, fit->state->node_class->cores);
	placing->cpus = placing->cores * berth_fit_charged_threads(fit);
}

/* A count for each socket grows with the sockets used, as far as the CPUs taken allow. */
static uint64_t count_by_sockets(const struct placing *placing, uint32_t g)
{
	const struct berth_fit_work *fit = placing->fit;
	const struct berth_gres_request *gres_request = &fit->shape->gres_requests[g];
	uint64_t sockets = 0;

	for (uint32_t s = 0; s < fit->node->sockets; s++)
		sockets += fit->sockets[s].taken && fit->sockets[s].bound;
	sockets = berth_min(sockets, fit->gres[g] / gres_request->each);
	if (gres_request->cpus_each)
		sockets = berth_min(sockets,
				    placing->cpus / gres_request->cpus_each / gres_request->each);
	return berth_max(sockets * gres_request->each, gres_request->least);
}

static bool take_gres(struct placing *placing, uint64_t *slots)
{
	const struct berth_fit_work *fit = placing->fit;

	memset(slots, 0, fit->node->slot_count * sizeof(*slots));
	for (uint32_t g = 0; g < fit->shape->key.gres_count; g++) {
		if (fit->shape->gres_requests[g].basis == BERTH_PER_SOCKET)
			placing->counts[g] = count_by_sockets(placing, g);

		struct berth_device_request asked = {
			.gres_request = &fit->shape->gres_requests[g],
			.count = placing->counts[g],
			.tasks = placing->portion->tasks,
			.preferred_slot = placing->portion->preferred_slot,
			.slots = slots,
		};

		if (!berth_take_devices(fit, &asked))
			return false;
	}
	return true;
}

static uint64_t gres_memory(const struct berth_fit_work *fit, const uint64_t *slots)
{
	uint64_t memory = 0;

	for (uint32_t i = 0; i < fit->node->slot_count; i++) {
		const struct berth_slot *slot = &fit->node->slots[i];
		uint64_t count = fit->demand->flags & BERTH_WHOLE_NODE ? slot->capacity : slots[i];
		uint64_t each = 0;

		for (uint32_t g = 0; g < fit->shape->key.gres_count; g++)
			if (fit->shape->gres_requests[g].name == slot->name)
				each = berth_max(each, fit->shape->gres_requests[g].memory_each);
		memory = berth_plus(memory, berth_times(count, each));
	}
	return memory;
}

static void charge(const struct placing *placing, struct berth_share *share)
{
	const struct berth_fit_work *fit = placing->fit;
	const struct berth_demand *demand = fit->demand;
	bool by_cpu = demand->grain == BERTH_BY_CPU;
	uint64_t ceiling = demand->spare_threads ? fit->cpu_limit : UINT32_MAX;
	uint64_t usable = by_cpu ? placing->cpus : placing->cores * berth_fit_charged_threads(fit);
	uint64_t memory = berth_times(berth_min(usable, ceiling), demand->memory_per_cpu);

	memory =
		berth_plus(memory, demand->flags & BERTH_ALL_MEMORY ? fit->memory : demand->memory);
	if (share->slots)
		memory = berth_plus(memory, gres_memory(fit, share->slots));
	share->tasks = placing->portion->tasks;
	share->cpus =
		berth_min(by_cpu ? placing->cpus : placing->cores * fit->node->threads, ceiling);
	/* A whole node may come with CPUs and GPUs that the job has no use for, and no memory. */
	share->memory = berth_min(memory, fit->memory);
}

/* Without enforced binding, each socket that the job comes to use brings its devices. */
static void allow_for_sockets(struct placing *placing, const struct berth_shape *shape)
{
	for (uint32_t g = 0; g < shape->key.gres_count; g++)
		if (shape->gres_requests[g].basis == BERTH_PER_SOCKET &&
		    !shape->gres_requests[g].cpus_each)
			placing->counts[g] = placing->portion->limits[g];
}

static bool take_directly(struct placing *placing, const struct berth_shape *shape,
			  const struct berth_state *state, uint64_t *slots)
{
	const struct berth_demand *demand = &shape->key.demand;
	const struct berth_portion *portion = placing->portion;
	struct berth_fit_work *fit = placing->fit;
	bool has_gres = shape->key.gres_count;

	count_gres(placing, shape);
	if (!berth_fit_cpus(fit, shape, state))
		return false;

	/* Where devices decide which cores are allowed, only those that the job gets may count. */
	bool strict = berth_devices_decide(demand, state->node_class);

	if (strict) {
		fit->tasks = berth_min(fit->tasks, portion->tasks);
		fit->least_tasks = berth_min(fit->least_tasks, portion->tasks);
		if (!(demand->flags & BERTH_ENFORCE_BINDING))
			allow_for_sockets(placing, shape);
	}
	if (has_gres &&
	    !berth_fit_gres(fit, portion->reach, strict ? placing->counts : portion->limits))
		return false;
	if (demand->flags & BERTH_WHOLE_NODE)
		take_whole_node(placing);
	else if (!size_up(placing) ||
		 !take_cores(placing, demand->grain == BERTH_BY_CPU || portion->pack_sockets))
		return false;
	return !has_gres || take_gres(placing, slots);
}

static bool take_by_search(struct placing *placing, const struct berth_shape *shape,
			   const struct berth_state *state, uint64_t *slots)
{
	struct berth_fit_work *fit = placing->fit;
	uint32_t tasks = placing->portion->tasks;

	count_gres(placing, shape);
	if (!berth_fit_cpus(fit, shape, state))
		return false;
	fit->least_tasks = berth_min(fit->least_tasks, tasks);
	fit->count_only = false;
	if (!berth_binding_find(fit, placing->counts, tasks, slots) || !size_up(placing))
		return false;
	berth_binding_take(fit, placing->cores, sockets_for_tasks(placing));
	return round_up_to_sockets(placing);
}

static bool take_all(struct placing *placing, const struct berth_shape *shape,
		     const struct berth_state *state, uint64_t *slots)
{
	return take_directly(placing, shape, state, slots) ||
	       (placing->portion->reach == BERTH_SEARCH &&
		take_by_search(placing, shape, state, slots));
}

bool berth_can_place(struct berth_fit_work *fit, const struct berth_shape *shape,
		     const struct berth_state *state, const struct berth_portion *portion)
{
	struct placing placing = { .fit = fit, .portion = portion };

	return take_all(&placing, shape, state, fit->slots);
}

bool berth_place(struct berth_fit_work *fit, const struct berth_shape *shape,
		 const struct berth_state *state, const struct berth_portion *portion,
		 struct berth_share *share, uint64_t *slots)
{
	struct placing placing;

	placing.fit = fit;
	placing.portion = portion;
	if (!take_all(&placing, shape, state, slots))
		return false;
	share->slots = shape->key.gres_count ? slots : NULL;
	charge(&placing, share);
	return true;
}
