/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Searches the sets of a node's free devices for one that brings a job its cores. */
#include "cons/fit/binding.h"

#include "cons/fit/cpus.h"
#include "cons/fit/gres.h"
#include "cons/fit/job_totals.h"
#include "cons/fit/shape.h"
#include "cons/fit/slots.h"
#include "cons/fit/work.h"
#include "cons/index/state.h"
#include "core/arithmetic.h"

#include <berth/machine.h>
#include <berth/request.h>

#include <string.h>

/* Free devices beyond this many are left out. */
#define MOST_DEVICES 256

/* Steps of one search. Any number of eight unlike GPUs takes under a tenth of this. */
#define MOST_STEPS 4096

struct device {
	uint64_t spare;
	uint32_t gain; /* the cores that it would add if it were the job's only one */
	uint16_t slot, gres_request;
	uint16_t like;	 /* the last earlier one that could stand in for it, or BERTH_NONE */
	uint16_t socket; /* the one that it counts for, in a count for each socket; or BERTH_NONE */
	bool chosen;
};

/* What the chosen devices give one GRES request. */
struct tally {
	uint64_t spare;
	uint32_t devices, loose;
};

struct trial {
	struct berth_fit_work *fit;
	uint64_t *counts;
	uint32_t count;
	struct tally tallies[BERTH_MAX_GRES];
	/* In order of last socket: a device that must be served soonest is then served first. */
	struct device devices[MOST_DEVICES];
	struct device *order[MOST_DEVICES]; /* in which they are tried */
};

static const struct berth_slot *slot_of(const struct trial *trial, const struct device *device)
{
	return &trial->fit->node->slots[device->slot];
}

static const struct berth_gres_request *gres_request_of(const struct trial *trial,
							const struct device *device)
{
	return &trial->fit->shape->gres_requests[device->gres_request];
}

static bool is_tied(const struct trial *trial, const struct device *device)
{
	return device->socket != BERTH_NONE || slot_of(trial, device)->first_socket != BERTH_NONE;
}

static bool is_near(const struct trial *trial, const struct device *device, uint32_t socket)
{
	return device->socket == BERTH_NONE ? berth_is_near(trial->fit->node, device->slot, socket)
					    : device->socket == socket;
}

/* The least that the job can have of a device. */
static uint64_t unit_of(const struct berth_slot *slot,
			const struct berth_gres_request *gres_request)
{
	return slot->flags & BERTH_SLOT_SHARED && gres_request->basis == BERTH_PER_TASK
		       ? gres_request->each
		       : 1;
}

uint64_t berth_binding_supply(const struct berth_fit_work *fit,
			      const struct berth_gres_request *gres_request)
{
	uint64_t supply = 0;

	for (uint32_t i = 0; i < fit->node->slot_count; i++) {
		uint64_t spare = berth_slot_spare(fit, gres_request, i);

		supply = berth_is_sole_source(fit->demand, &fit->node->slots[i])
				 ? berth_max(supply, spare)
				 : berth_plus(supply, spare);
	}
	return supply;
}

static bool comes_before(const struct trial *trial, const struct device *a, const struct device *b)
{
	if (slot_of(trial, a)->last_socket != slot_of(trial, b)->last_socket)
		return slot_of(trial, a)->last_socket < slot_of(trial, b)->last_socket;
	return trial->fit->demand->flags & BERTH_LEAST_LOADED_DEVICE ? a->spare > b->spare
								     : a->spare < b->spare;
}

static bool are_alike(const struct trial *trial, const struct device *a, const struct device *b)
{
	if (a->gres_request != b->gres_request || a->spare != b->spare ||
	    slot_of(trial, a)->first_socket != slot_of(trial, b)->first_socket)
		return false;
	for (uint32_t s = 0; s < trial->fit->node->sockets; s++)
		if (is_near(trial, a, s) != is_near(trial, b, s))
			return false;
	return true;
}

static void add_device(struct trial *trial, struct device device)
{
	uint32_t place = trial->count++;

	for (; place && comes_before(trial, &device, &trial->devices[place - 1]); place--)
		trial->devices[place] = trial->devices[place - 1];
	trial->devices[place] = device;
}

static void list_devices(struct trial *trial)
{
	const struct berth_fit_work *fit = trial->fit;
	uint32_t gres_count = fit->shape->key.gres_count;

	trial->count = 0;
	memset(trial->tallies, 0, gres_count * sizeof(*trial->tallies));
	for (uint32_t i = 0; i < fit->node->slot_count && trial->count < MOST_DEVICES; i++) {
		bool sole = berth_is_sole_source(fit->demand, &fit->node->slots[i]);

		for (uint32_t g = 0; g < gres_count; g++) {
			uint64_t spare = berth_slot_spare(fit, &fit->shape->gres_requests[g], i);

			if (!spare || (sole && spare < trial->counts[g]))
				continue;
			add_device(trial, (struct device){
						  .spare = spare,
						  .slot = i,
						  .gres_request = g,
						  .like = BERTH_NONE,
						  .socket = BERTH_NONE,
					  });
			break;
		}
	}
}

static void find_likes(struct trial *trial)
{
	for (uint32_t i = 0; i < trial->count; i++) {
		struct device *device = &trial->devices[i];

		for (uint32_t other = i; other-- && device->like == BERTH_NONE;)
			if (are_alike(trial, device, &trial->devices[other]))
				device->like = other;
	}
}

static bool may_choose(const struct trial *trial, const struct device *device)
{
	const struct berth_slot *slot = slot_of(trial, device);
	const struct tally *tally = &trial->tallies[device->gres_request];
	uint64_t count = trial->counts[device->gres_request];

	if ((device->like != BERTH_NONE && !trial->devices[device->like].chosen) ||
	    (tally->devices && berth_is_sole_source(trial->fit->demand, slot)) ||
	    tally->devices >= count / unit_of(slot, gres_request_of(trial, device)))
		return false;
	for (uint32_t i = 0; slot->twin != BERTH_NONE && i < trial->count; i++)
		if (trial->devices[i].chosen && trial->devices[i].slot == slot->twin)
			return false;
	return true;
}

static void set_chosen(struct trial *trial, struct device *device, bool chosen)
{
	struct tally *tally = &trial->tallies[device->gres_request];
	uint32_t loose = slot_of(trial, device)->first_socket == BERTH_NONE;

	device->chosen = chosen;
	tally->spare = chosen ? tally->spare + device->spare : tally->spare - device->spare;
	tally->devices = chosen ? tally->devices + 1 : tally->devices - 1;
	tally->loose = chosen ? tally->loose + loose : tally->loose - loose;
}

/* Whether the chosen devices, with all from `next` on, hold every count. */
static bool would_hold(const struct trial *trial, uint32_t next)
{
	for (uint32_t g = 0; g < trial->fit->shape->key.gres_count; g++) {
		uint64_t spare = trial->tallies[g].spare;

		for (uint32_t i = next; i < trial->count && spare < trial->counts[g]; i++)
			if (trial->order[i]->gres_request == g)
				spare = berth_plus(spare, trial->order[i]->spare);
		if (spare < trial->counts[g])
			return false;
	}
	return true;
}

static bool could_count_for(const struct trial *trial, const struct device *device, uint32_t g,
			    uint32_t socket)
{
	return device->chosen && device->gres_request == g && device->socket == BERTH_NONE &&
	       is_near(trial, device, socket);
}

static bool has_a_group(const struct trial *trial, uint32_t g, uint32_t socket)
{
	uint64_t count = 0;

	for (uint32_t i = 0; i < trial->count; i++) {
		const struct device *device = &trial->devices[i];

		if (device->gres_request == g && device->socket == socket)
			return false;
		count += could_count_for(trial, device, g, socket);
	}
	return count >= trial->fit->shape->gres_requests[g].each;
}

/* Gives a count for each socket its sockets: for each group of devices, the one with most cores. */
static bool group_by_socket(struct trial *trial, const struct device *first)
{
	const struct berth_socket *sockets = trial->fit->sockets;
	uint64_t left = gres_request_of(trial, first)->each;
	uint32_t best = BERTH_NONE;

	for (uint32_t s = 0; s < trial->fit->node->sockets; s++)
		if (is_near(trial, first, s) && has_a_group(trial, first->gres_request, s) &&
		    (best == BERTH_NONE || sockets[s].open > sockets[best].open))
			best = s;
	for (uint32_t i = 0; best != BERTH_NONE && left && i < trial->count; i++) {
		if (could_count_for(trial, &trial->devices[i], first->gres_request, best)) {
			trial->devices[i].socket = best;
			left--;
		}
	}
	return !left;
}

static bool assign_sockets(struct trial *trial)
{
	for (uint32_t i = 0; i < trial->count; i++)
		trial->devices[i].socket = BERTH_NONE;
	for (uint32_t i = 0; i < trial->count; i++) {
		const struct device *device = &trial->devices[i];

		if (device->chosen && gres_request_of(trial, device)->basis == BERTH_PER_SOCKET &&
		    is_tied(trial, device) && device->socket == BERTH_NONE &&
		    !group_by_socket(trial, device))
			return false;
	}
	return true;
}

/* The job's GPUs and shares of GPUs. */
static uint64_t count_gpus(const struct trial *trial, uint32_t flags)
{
	uint64_t gpus = 0;
	uint32_t seen = 0;

	for (uint32_t i = 0; i < trial->count; i++) {
		const struct device *device = &trial->devices[i];

		if (slot_of(trial, device)->flags & flags && !(seen >> device->gres_request & 1))
			gpus = berth_plus(gpus, trial->counts[device->gres_request]);
		seen |= 1U << device->gres_request;
	}
	return gpus;
}

/* Sets each socket's cores to those that need no unlocking, and `locked` to the others. */
static void open_sockets(const struct trial *trial, bool confined)
{
	struct berth_fit_work *fit = trial->fit;
	bool by_socket = fit->demand->grain == BERTH_BY_SOCKET;
	bool gpus = by_socket && count_gpus(trial, BERTH_SLOT_GPU | BERTH_SLOT_SHARED);

	for (uint32_t s = 0; s < fit->node->sockets; s++) {
		struct berth_socket *socket = &fit->sockets[s];
		uint32_t general = berth_state_general(fit->state)[s];
		uint32_t open = confined && !socket->bound ? 0 : socket->open;

		if (by_socket)
			socket->cores = gpus || general == fit->node->cores_per_socket ? open : 0;
		else
			socket->cores = berth_min(open, general);
		socket->locked = by_socket ? 0 : open - socket->cores;
		socket->restricted = socket->taken = 0;
	}
}

static void bind_sockets(const struct trial *trial)
{
	struct berth_fit_work *fit = trial->fit;
	bool confined = false;

	for (uint32_t g = 0; g < fit->shape->key.gres_count; g++)
		confined |= !trial->tallies[g].loose;
	for (uint32_t s = 0; s < fit->node->sockets; s++) {
		bool bound = false;

		for (const struct device *device = trial->devices;
		     !bound && device < trial->devices + trial->count; device++)
			bound = device->chosen && is_tied(trial, device) &&
				is_near(trial, device, s);
		fit->sockets[s].bound = bound;
	}
	open_sockets(trial, confined && berth_binds(fit->demand));
}

/* Returns what is left of `cores`. */
static uint64_t unlock(struct berth_socket *socket, uint64_t cores)
{
	uint64_t more = berth_min(cores, socket->locked);

	socket->locked -= more;
	socket->restricted += more;
	socket->cores += more;
	return cores - more;
}

/* A GPU unlocks cores beside it. So does a device's first share; the others do anywhere. */
static void unlock_cores(const struct trial *trial)
{
	struct berth_fit_work *fit = trial->fit;
	uint64_t each = fit->node->cores_per_gpu;
	uint64_t anywhere = berth_times(count_gpus(trial, BERTH_SLOT_SHARED), each);

	for (uint32_t i = 0; i < trial->count; i++) {
		const struct device *device = &trial->devices[i];
		uint64_t flags = slot_of(trial, device)->flags;
		uint64_t left = each;

		if (!device->chosen || !(flags & (BERTH_SLOT_GPU | BERTH_SLOT_SHARED)))
			continue;
		for (uint32_t s = 0; left && s < fit->node->sockets; s++)
			if (berth_is_near(fit->node, device->slot, s))
				left = unlock(&fit->sockets[s], left);
		if (flags & BERTH_SLOT_SHARED)
			anywhere = berth_less(anywhere, each - left);
	}
	for (uint32_t s = 0; anywhere && s < fit->node->sockets; s++)
		if (fit->sockets[s].locked && berth_has_wanted_gpu(fit, s))
			anywhere = unlock(&fit->sockets[s], anywhere);
}

/* Takes a core near the device, unless one is taken, and sets aside the CPUs that go with it. */
static bool serve(const struct trial *trial, const struct device *device)
{
	struct berth_fit_work *fit = trial->fit;
	uint64_t cpus = berth_cpus_beside(fit, gres_request_of(trial, device), BERTH_FULL);
	struct berth_socket *last = NULL;
	bool served = false;

	for (uint32_t s = 0; s < fit->node->sockets; s++) {
		struct berth_socket *socket = &fit->sockets[s];

		if (!socket->cores || !is_near(trial, device, s))
			continue;

		uint64_t more = berth_min(cpus, (uint64_t)socket->cores * fit->threads -
							socket->device_cpus);

		socket->device_cpus += more;
		cpus -= more;
		served |= socket->taken;
		last = socket;
	}
	if (!last || cpus)
		return false;
	if (!served) {
		last->taken = 1;
		fit->bound_sockets++;
	}
	return true;
}

/* The most tasks that the chosen devices bring cores for; 0 if they break the request. */
static uint32_t tasks_with_chosen(struct trial *trial, uint64_t cpus)
{
	struct berth_fit_work *fit = trial->fit;

	fit->effort += (uint64_t)trial->count * fit->node->sockets;
	if (!assign_sockets(trial))
		return 0;
	bind_sockets(trial);
	if (fit->state->node_class->restricted)
		unlock_cores(trial);
	fit->bound_sockets = 0;
	for (uint32_t s = 0; s < fit->node->sockets; s++)
		fit->sockets[s].device_cpus = 0;
	for (uint32_t i = 0; berth_binds(fit->demand) && i < trial->count; i++) {
		const struct device *device = &trial->devices[i];

		if (device->chosen && is_tied(trial, device) && !serve(trial, device))
			return 0;
	}
	if (!berth_fit_measure(fit) || cpus > fit->cpus ||
	    fit->bound_sockets > berth_min(fit->cores, fit->socket_limit))
		return 0;
	return fit->tasks;
}

static uint32_t general_on(const struct berth_fit_work *fit, uint32_t socket)
{
	return berth_min(fit->sockets[socket].open, berth_state_general(fit->state)[socket]);
}

static uint32_t gain_of(const struct trial *trial, const struct device *device, bool confined)
{
	const struct berth_fit_work *fit = trial->fit;
	const struct berth_slot *slot = slot_of(trial, device);
	uint32_t first = is_tied(trial, device) ? slot->first_socket : 0;
	uint32_t end = berth_min((uint32_t)slot->last_socket + 1, fit->node->sockets);
	uint32_t general = 0;
	uint32_t open = 0;

	for (uint32_t s = first; s < end; s++) {
		general += is_near(trial, device, s) ? general_on(fit, s) : 0;
		open += is_near(trial, device, s) ? fit->sockets[s].open : 0;
	}
	return (confined && is_tied(trial, device) ? general : 0) +
	       (slot->flags & BERTH_SLOT_GPU ? berth_min(open - general, fit->node->cores_per_gpu)
					     : 0);
}

/* Whether every set confines the job to the sockets of its devices. */
static bool always_confines(const struct trial *trial)
{
	uint32_t loose = 0; /* a bit for each GRES request that has a device on no socket */

	for (uint32_t i = 0; i < trial->count; i++)
		loose |= (uint32_t)!is_tied(trial, &trial->devices[i])
			 << trial->devices[i].gres_request;
	return berth_binds(trial->fit->demand) &&
	       (uint32_t)__builtin_popcount(loose) < trial->fit->shape->key.gres_count;
}

/* The first set tried is then mostly the best. Devices that are alike keep their order. */
static void order_by_gain(struct trial *trial, bool confined)
{
	for (uint32_t i = 0; i < trial->count; i++) {
		struct device *device = &trial->devices[i];
		uint32_t place = i;

		device->gain = gain_of(trial, device, confined);
		for (; place && trial->order[place - 1]->gain < device->gain; place--)
			trial->order[place] = trial->order[place - 1];
		trial->order[place] = device;
	}
}

/* No set holds more. Mostly some set holds this many, or none need be tried. */
static uint32_t most_tasks_of_any(const struct trial *trial, bool confined)
{
	const struct berth_fit_work *fit = trial->fit;
	uint64_t each = fit->node->cores_per_gpu;
	uint64_t cores = berth_times(count_gpus(trial, BERTH_SLOT_SHARED), each);
	uint64_t general = 0;

	if (fit->demand->grain == BERTH_BY_SOCKET || fit->demand->flags & BERTH_OVERCOMMIT)
		return UINT32_MAX;
	for (uint32_t s = 0; s < fit->node->sockets; s++)
		general += general_on(fit, s);
	for (uint32_t g = 0; g < fit->shape->key.gres_count; g++) {
		uint64_t left = trial->counts[g];

		for (uint32_t i = 0; left && i < trial->count; i++) {
			if (trial->order[i]->gres_request != g)
				continue;
			cores = berth_plus(cores, trial->order[i]->gain);
			left--;
		}
	}
	cores = berth_min(berth_plus(cores, confined ? 0 : general), fit->cores);
	/* Devices on one socket have each counted its general cores. */
	cores = berth_min(
		cores, berth_plus(general,
				  berth_times(count_gpus(trial, BERTH_SLOT_GPU | BERTH_SLOT_SHARED),
					      each)));
	return cores * fit->threads / fit->demand->cpus_per_task;
}

/* Stops at the first set that holds `goal` tasks. Returns the most that any held, up to that. */
static uint32_t search(struct trial *trial, uint32_t least, uint32_t goal)
{
	struct berth_fit_work *fit = trial->fit;
	uint64_t cpus = 0;
	uint64_t memory = 0;
	uint64_t served = 0;
	uint32_t best = 0;
	uint32_t next = 0;

	for (uint32_t g = 0; g < fit->shape->key.gres_count; g++) {
		const struct berth_gres_request *gres_request = &fit->shape->gres_requests[g];
		uint64_t count = trial->counts[g];

		cpus = berth_plus(
			cpus, berth_times(count, berth_cpus_beside(fit, gres_request, BERTH_FULL)));
		memory = berth_plus(memory, berth_times(count, gres_request->memory_each));
		served = berth_plus(served, berth_times(count, gres_request->tasks_each));
	}
	if (cpus > fit->cpus || memory > fit->memory)
		return 0;
	for (uint32_t s = 0; s < fit->node->sockets; s++)
		fit->sockets[s].open = fit->sockets[s].cores;
	list_devices(trial);

	bool confined = always_confines(trial);

	order_by_gain(trial, confined);
	goal = berth_min(berth_min(goal, most_tasks_of_any(trial, confined)),
			 served ? served : goal);
	fit->effort += trial->count + fit->node->sockets;
	if (goal < least)
		return 0;
	find_likes(trial);
	for (uint32_t step = 0; step < MOST_STEPS && best < goal; step++) {
		if (fit->effort_limit && fit->effort >= fit->effort_limit)
			break;
		fit->effort += trial->count + fit->node->sockets;
		while (next < trial->count && !may_choose(trial, trial->order[next]))
			next++;
		if (next < trial->count && would_hold(trial, next)) {
			set_chosen(trial, trial->order[next++], true);
			if (would_hold(trial, trial->count))
				best = berth_max(best, tasks_with_chosen(trial, cpus));
			continue;
		}
		/* Give up the last choice, and go on with the devices after it. */
		for (next = trial->count; next && !trial->order[next - 1]->chosen;)
			next--;
		if (!next)
			break;
		set_chosen(trial, trial->order[next - 1], false);
	}
	return best < least ? 0 : berth_min(best, goal);
}

/* Gives each count by socket the devices of one more socket. False if none can have more. */
static bool add_socket(struct trial *trial)
{
	bool added = false;

	for (uint32_t g = 0; g < trial->fit->shape->key.gres_count; g++) {
		const struct berth_gres_request *gres_request =
			&trial->fit->shape->gres_requests[g];
		uint64_t count = berth_plus(trial->counts[g], gres_request->each);

		if (gres_request->basis != BERTH_PER_SOCKET || count > gres_request->most ||
		    count / gres_request->each > trial->fit->node->sockets ||
		    count > berth_binding_supply(trial->fit, gres_request))
			continue;
		trial->counts[g] = count;
		added = true;
	}
	return added;
}

/* Like search(), but a count for each socket grows for as long as the job needs more sockets. */
static uint32_t search_over_sockets(struct trial *trial, uint32_t least, uint32_t goal)
{
	struct berth_fit_work *fit = trial->fit;
	uint32_t least_tasks = fit->least_tasks;
	uint32_t best = search(trial, least, goal);

	while (best < goal && add_socket(trial) && berth_fit_cpus(fit, fit->shape, fit->state)) {
		fit->least_tasks = least_tasks;
		best = berth_max(best, search(trial, least, goal));
	}
	return best;
}

/* Each chosen device gives the least that it can, and the first ones give the rest. */
static void write_slots(const struct trial *trial, uint64_t *slots)
{
	memset(slots, 0, trial->fit->node->slot_count * sizeof(*slots));
	for (uint32_t g = 0; g < trial->fit->shape->key.gres_count; g++) {
		uint64_t left = trial->counts[g];
		uint64_t later = trial->tallies[g].devices;

		for (uint32_t i = 0; i < trial->count; i++) {
			const struct device *device = &trial->devices[i];

			if (!device->chosen || device->gres_request != g)
				continue;

			uint64_t unit =
				unit_of(slot_of(trial, device), gres_request_of(trial, device));

			slots[device->slot] = berth_min(device->spare, left - --later * unit);
			left -= slots[device->slot];
		}
	}
}

bool berth_binding_find(struct berth_fit_work *fit, uint64_t *counts, uint32_t tasks,
			uint64_t *slots)
{
	struct trial trial;

	trial.fit = fit;
	trial.counts = counts;
	if (!search_over_sockets(&trial, tasks, tasks))
		return false;
	write_slots(&trial, slots);
	return true;
}

/* Returns what is left of `cores`. */
static uint32_t take_up_to(struct berth_socket *socket, uint64_t level, uint32_t cores)
{
	uint32_t more = berth_min(berth_less(level, socket->taken), cores);

	socket->taken += more;
	return cores - more;
}

void berth_binding_take(struct berth_fit_work *fit, uint32_t cores, uint32_t sockets)
{
	struct berth_socket *end = fit->sockets + fit->node->sockets;
	bool by_socket = fit->demand->grain == BERTH_BY_SOCKET;
	struct berth_socket *socket;

	cores = berth_less(cores, fit->bound_sockets);
	sockets = berth_less(sockets, fit->bound_sockets);
	for (socket = fit->sockets; sockets && socket < end; socket++) {
		if (socket->cores && !socket->taken) {
			cores = take_up_to(socket, 1, cores);
			sockets--;
		}
	}
	/* With whole sockets, each further one would be charged in full. */
	for (socket = fit->sockets; !by_socket && socket < end; socket++)
		cores = take_up_to(socket, berth_divide_up(socket->device_cpus, fit->threads),
				   cores);
	for (socket = fit->sockets; socket < end; socket++)
		cores = take_up_to(socket, socket->taken ? socket->cores : 0, cores);
	for (socket = fit->sockets; socket < end; socket++)
		cores = take_up_to(socket, socket->bound ? socket->cores : 0, cores);
	for (socket = fit->sockets; socket < end; socket++)
		cores = take_up_to(socket, socket->cores, cores);
}

uint32_t berth_binding_most_tasks(struct berth_fit_work *fit, const struct berth_shape *shape,
				  const struct berth_state *state, const uint64_t *totals,
				  uint32_t known)
{
	uint32_t least = berth_max(shape->key.least_tasks, (uint64_t)known + 1);
	uint64_t counts[BERTH_MAX_GRES] = { 0 };
	bool per_task = false;
	struct trial trial;

	if (!berth_fit_cpus(fit, shape, state))
		return known;

	uint32_t tasks = fit->tasks;

	for (uint32_t g = 0; g < shape->key.gres_count; g++) {
		const struct berth_gres_request *gres_request = &shape->gres_requests[g];

		if (gres_request->basis != BERTH_PER_TASK)
			continue;
		per_task = true;
		tasks = berth_min(tasks,
				  berth_binding_supply(fit, gres_request) / gres_request->each);
	}
	trial.fit = fit;
	trial.counts = counts;
	/* Devices that go by task change with the number of tasks, so each number is a search. */
	for (; tasks >= least; tasks -= berth_step_down(tasks, least)) {
		for (uint32_t g = 0; g < shape->key.gres_count; g++)
			counts[g] = berth_count_for(&shape->gres_requests[g], tasks, totals[g]);

		uint32_t found = search_over_sockets(&trial, per_task ? tasks : least, tasks);

		if (found)
			return found;
		if (!per_task || !berth_fit_cpus(fit, shape, state))
			break;
	}
	return known;
}
