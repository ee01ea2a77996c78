/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How much of each GRES a node can give, and which sockets that ties the job to. */
#include "cons/fit/gres.h"

#include "cons/fit/cpus.h"
#include "cons/fit/job_totals.h"
#include "cons/fit/restricted.h"
#include "cons/fit/shape.h"
#include "cons/fit/slots.h"
#include "cons/fit/work.h"
#include "core/arithmetic.h"

#include <berth/machine.h>
#include <berth/request.h>

/* What one GRES request can draw on. The part that is tied to sockets is in their `supply`. */
struct supply {
	uint64_t loose;
	bool one_device; /* shares that must all come from one device: these do not add up */
	bool tied;
	bool gpus, shared, count_only;
};

/* What the GRES requests leave over once each has its least. */
struct budget {
	uint64_t cpus, memory;
};

uint64_t berth_cpus_beside(const struct berth_fit_work *fit,
			   const struct berth_gres_request *gres_request, enum berth_reach reach)
{
	if (gres_request->cpus_each)
		return gres_request->cpus_each;
	if (gres_request->tasks_each && !(fit->demand->flags & BERTH_OVERCOMMIT))
		return (uint64_t)gres_request->tasks_each * fit->demand->cpus_per_task;
	return reach == BERTH_NEAR ? gres_request->even_cpus : 0;
}

static uint64_t combine(const struct supply *supply, uint64_t a, uint64_t b)
{
	return supply->one_device ? berth_max(a, b) : berth_plus(a, b);
}

static struct supply survey(struct berth_fit_work *fit,
			    const struct berth_gres_request *gres_request)
{
	struct supply supply = { 0 };

	for (uint32_t s = 0; s < fit->node->sockets; s++)
		fit->sockets[s].supply = 0;
	for (uint32_t i = 0; i < fit->node->slot_count; i++) {
		const struct berth_slot *slot = &fit->node->slots[i];
		uint64_t spare = berth_slot_spare(fit, gres_request, i);

		if (!spare)
			continue;

		uint32_t socket_of_slot = berth_slot_socket(fit, slot);
		uint64_t *sum = socket_of_slot == BERTH_NONE ? &supply.loose
							     : &fit->sockets[socket_of_slot].supply;

		supply.shared = slot->flags & BERTH_SLOT_SHARED;
		supply.gpus = supply.shared || slot->flags & BERTH_SLOT_GPU;
		supply.one_device = berth_is_sole_source(fit->demand, slot);
		supply.tied |= socket_of_slot != BERTH_NONE;
		supply.count_only = !supply.tied && (slot->flags & BERTH_SLOT_COUNT_ONLY ||
						     (slot->device == BERTH_NONE && !supply.gpus));
		*sum = combine(&supply, *sum, spare);
	}
	return supply;
}

/* Cuts each socket's supply to what the job can use there, and returns the node's total. */
static uint64_t usable(struct berth_fit_work *fit, const struct berth_gres_request *gres_request,
		       const struct supply *supply, uint64_t cpus_each, bool confined)
{
	uint64_t total = supply->loose;

	for (uint32_t s = 0; supply->tied && s < fit->node->sockets; s++) {
		struct berth_socket *socket = &fit->sockets[s];

		if (confined && !socket->cores)
			socket->supply = 0;
		if (confined && cpus_each)
			socket->supply = berth_min(
				socket->supply, (uint64_t)socket->cores * fit->threads / cpus_each);
		if (gres_request->basis == BERTH_PER_SOCKET)
			socket->supply =
				berth_plus(socket->supply, supply->loose) >= gres_request->each
					? berth_min(socket->supply, gres_request->each)
					: 0;
		total = combine(supply, total, socket->supply);
	}
	return total;
}

/* Binds the sockets with the most cores until they hold `count`, and `cores` too if they can. */
static void bind(struct berth_fit_work *fit, const struct berth_gres_request *gres_request,
		 const struct supply *supply, uint64_t count, uint64_t cores)
{
	bool by_unit = gres_request->basis == BERTH_PER_SOCKET ||
		       (supply->shared && gres_request->basis == BERTH_PER_TASK);
	uint64_t devices = supply->one_device ? 1 : count / (by_unit ? gres_request->each : 1);
	uint64_t held = 0;
	/* Enforced binding takes a core on each socket, and memory may allow only a few. */
	uint64_t most = berth_binds(fit->demand) ? berth_min(fit->socket_limit, fit->cores) : count;
	bool scarce = most < devices;

	devices = berth_min(devices, most);
	for (uint64_t bound = 0; held < count || (cores && bound < devices); bound++) {
		struct berth_socket *best = NULL;

		for (uint32_t s = 0; s < fit->node->sockets; s++) {
			struct berth_socket *socket = &fit->sockets[s];

			if (socket->supply < (supply->one_device ? count : 1))
				continue;
			if (!best || (scarce && socket->supply != best->supply
					      ? socket->supply > best->supply
					      : socket->cores > best->cores))
				best = socket;
		}
		if (!best)
			return;
		held = combine(supply, held, best->supply);
		cores = berth_less(cores, best->cores);
		fit->bound_sockets += !best->bound;
		best->bound_by = best->bound ? best->bound_by : gres_request;
		best->bound = true;
		best->supply = 0;
	}
}

static uint64_t least_of(const struct berth_fit_work *fit,
			 const struct berth_gres_request *gres_request)
{
	return gres_request->basis == BERTH_PER_TASK
		       ? berth_times(gres_request->each, fit->least_tasks)
		       : gres_request->least;
}

static bool budget_for(const struct berth_fit_work *fit, enum berth_reach reach,
		       struct budget *left)
{
	struct budget least = { 0 };

	for (uint32_t g = 0; g < fit->shape->key.gres_count; g++) {
		const struct berth_gres_request *gres_request = &fit->shape->gres_requests[g];

		least.cpus = berth_plus(least.cpus,
					berth_times(least_of(fit, gres_request),
						    berth_cpus_beside(fit, gres_request, reach)));
		least.memory = berth_plus(least.memory, berth_times(least_of(fit, gres_request),
								    gres_request->memory_each));
	}
	*left = (struct budget){ fit->cpus - least.cpus, fit->memory - least.memory };
	return least.cpus <= fit->cpus && least.memory <= fit->memory;
}

static uint64_t afford(struct budget *left, const struct berth_gres_request *gres_request,
		       uint64_t cpus_each, uint64_t least, uint64_t count)
{
	uint64_t extra = count - least;

	if (cpus_each)
		extra = berth_min(extra, left->cpus / cpus_each);
	if (gres_request->memory_each)
		extra = berth_min(extra, left->memory / gres_request->memory_each);
	left->cpus -= extra * cpus_each;
	left->memory -= extra * gres_request->memory_each;
	return least + extra;
}

static bool limit_tasks(struct berth_fit_work *fit, enum berth_reach reach)
{
	const struct berth_shape_key *key = &fit->shape->key;
	uint64_t served = 0;
	uint64_t cpus = 0;

	for (uint32_t g = 0; g < key->gres_count; g++) {
		const struct berth_gres_request *gres_request = &fit->shape->gres_requests[g];

		if (gres_request->basis == BERTH_PER_TASK)
			fit->tasks = berth_min(fit->tasks, fit->gres[g] / gres_request->each);
		served = berth_plus(served, berth_times(fit->gres[g], gres_request->tasks_each));
		cpus += fit->gres[g] * berth_cpus_beside(fit, gres_request, reach);
	}
	if (served)
		fit->tasks = berth_min(fit->tasks, served);
	fit->balanced_tasks = fit->tasks;
	if (cpus)
		fit->balanced_tasks = berth_min(
			fit->tasks, berth_max(cpus / fit->demand->cpus_per_task, fit->least_tasks));
	return fit->tasks >= fit->least_tasks;
}

bool berth_fit_gres(struct berth_fit_work *fit, enum berth_reach reach, const uint64_t *limits)
{
	bool whole = fit->demand->flags & BERTH_WHOLE_NODE;
	bool enforced = berth_binds(fit->demand);
	bool confined = enforced || (!whole && reach == BERTH_NEAR);
	uint64_t cores =
		berth_fit_cores_for(fit, fit->tasks,
				    berth_max((uint64_t)fit->tasks * fit->demand->cpus_per_task,
					      fit->demand->min_cpus));
	bool limited = fit->state->node_class->restricted && !whole &&
		       fit->demand->grain != BERTH_BY_SOCKET;
	uint64_t gpus = 0;
	bool shares = false;
	struct budget left;

	if (!budget_for(fit, reach, &left))
		return false;
	fit->count_only = true;
	for (uint32_t g = 0; g < fit->shape->key.gres_count; g++) {
		const struct berth_gres_request *gres_request = &fit->shape->gres_requests[g];
		uint64_t cpus_each = berth_cpus_beside(fit, gres_request, reach);
		struct supply supply = survey(fit, gres_request);
		uint64_t count = berth_min(usable(fit, gres_request, &supply, cpus_each, confined),
					   limits ? limits[g] : gres_request->most);

		if (gres_request->basis == BERTH_PER_TASK)
			count = berth_min(count / gres_request->each, fit->tasks) *
				gres_request->each;
		if (count < least_of(fit, gres_request))
			return false;
		fit->gres[g] =
			afford(&left, gres_request, cpus_each, least_of(fit, gres_request), count);
		/* Devices that make no whole socket's count are never taken, so unlock nothing. */
		if (limited && gres_request->basis == BERTH_PER_SOCKET)
			fit->gres[g] -= fit->gres[g] % gres_request->each;
		if (limited && fit->shape->key.gres_count == 1)
			berth_cap_restricted_cores(fit, fit->gres[g]);
		if (supply.tied && supply.loose < (supply.one_device ? fit->gres[g] : 1))
			bind(fit, gres_request, &supply, fit->gres[g],
			     enforced && reach == BERTH_FULL ? cores : 0);
		gpus += supply.gpus ? fit->gres[g] : 0;
		shares |= supply.shared;
		fit->count_only &= supply.count_only;
	}
	for (uint32_t s = 0; s < fit->node->sockets; s++) {
		if (!fit->bound_sockets)
			fit->sockets[s].bound = true;
		else if (confined && !fit->sockets[s].bound)
			fit->sockets[s].cores = 0;
	}
	if (limited && shares)
		berth_unlock_cores_by_shares(fit, gpus);
	else if (fit->state->node_class->restricted && !whole &&
		 !(gpus && fit->demand->grain == BERTH_BY_SOCKET))
		berth_unlock_cores_by_gpus(fit, gpus);
	return berth_fit_measure(fit) && limit_tasks(fit, reach);
}
