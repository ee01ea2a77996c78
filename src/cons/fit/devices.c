/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Picks a job's devices on one node, once its cores are known. */
#include "cons/fit/devices.h"

#include "cons/fit/gres.h"
#include "cons/fit/job_totals.h"
#include "cons/fit/shape.h"
#include "cons/fit/slots.h"
#include "cons/fit/work.h"
#include "core/arithmetic.h"

#include <berth/machine.h>
#include <berth/request.h>

/* Beside a socket's own number, or BERTH_NONE for devices that have no socket. */
enum place {
	ANY_USED_SOCKET = BERTH_NONE + 1,
	ANYWHERE,
};

struct picker {
	const struct berth_fit_work *fit;
	const struct berth_device_request *asked;
	uint64_t left;
};

static uint64_t spare_in(const struct picker *picker, uint32_t slot, uint32_t place)
{
	const struct berth_fit_work *fit = picker->fit;
	uint32_t socket_of_slot = berth_slot_socket(fit, &fit->node->slots[slot]);
	bool there = place == ANYWHERE || socket_of_slot == place ||
		     (place == ANY_USED_SOCKET && socket_of_slot != BERTH_NONE &&
		      fit->sockets[socket_of_slot].taken);
	uint32_t twin = fit->node->slots[slot].twin;

	if (!there || (twin != BERTH_NONE && picker->asked->slots[twin]))
		return 0;
	return berth_less(berth_slot_spare(fit, picker->asked->gres_request, slot),
			  picker->asked->slots[slot]);
}

/* Links to the devices already picked; for the first of several, to its best partners. */
static uint32_t link_score(const struct picker *picker, uint32_t slot)
{
	const struct berth_node *node = picker->fit->node;
	const uint8_t *links = node->links + (size_t)slot * node->slot_count;
	bool first = picker->left == picker->asked->count;
	uint32_t score = 0;

	if (first && picker->left == 1)
		return 0;
	for (uint32_t other = 0; other < node->slot_count; other++) {
		if (first && spare_in(picker, other, ANYWHERE))
			score = berth_max(score, links[other]);
		else if (picker->asked->slots[other])
			score += links[other];
	}
	return score;
}

static uint32_t best_linked(const struct picker *picker, uint32_t place)
{
	uint32_t best = BERTH_NONE;

	for (uint32_t slot = 0; slot < picker->fit->node->slot_count; slot++)
		if (spare_in(picker, slot, place) &&
		    (best == BERTH_NONE || link_score(picker, slot) > link_score(picker, best)))
			best = slot;
	return best;
}

static void take(struct picker *picker, uint32_t place, uint64_t count)
{
	const struct berth_node *node = picker->fit->node;

	count = berth_min(count, picker->left);
	for (uint32_t next = 0; count && next < node->slot_count; next++) {
		uint32_t slot = node->links ? best_linked(picker, place) : next;

		if (slot == BERTH_NONE)
			return;

		uint64_t more = berth_min(spare_in(picker, slot, place), count);

		picker->asked->slots[slot] += more;
		picker->left -= more;
		count -= more;
	}
}

static uint64_t held_on(const struct picker *picker, uint32_t socket)
{
	const struct berth_node *node = picker->fit->node;
	uint64_t held = 0;

	for (uint32_t slot = 0; slot < node->slot_count; slot++)
		if (node->slots[slot].name == picker->asked->gres_request->name &&
		    berth_slot_socket(picker->fit, &node->slots[slot]) == socket)
			held += picker->asked->slots[slot];
	return held;
}

static void top_up(struct picker *picker, uint32_t socket, uint64_t count)
{
	if (count && picker->left)
		take(picker, socket, berth_less(count, held_on(picker, socket)));
}

/* The devices that a socket's part of the job would have if all were even. */
static uint64_t due_on(const struct picker *picker, const struct berth_socket *socket,
		       uint32_t cores)
{
	const struct berth_gres_request *gres_request = picker->asked->gres_request;

	if (gres_request->basis == BERTH_PER_SOCKET)
		return socket->taken ? gres_request->each : 0;
	if (gres_request->basis == BERTH_PER_TASK)
		return gres_request->each *
		       berth_divide_up((uint64_t)socket->taken * picker->asked->tasks, cores);
	return berth_times(socket->taken, picker->asked->count) / cores;
}

static void take_by_socket(struct picker *picker)
{
	const struct berth_fit_work *fit = picker->fit;
	bool enforced = fit->demand->flags & BERTH_ENFORCE_BINDING;
	uint32_t cores = 0;

	/* First the devices without which a socket's cores would be forbidden. */
	for (uint32_t s = 0; enforced && s < fit->node->sockets; s++)
		if (fit->sockets[s].bound_by == picker->asked->gres_request || !fit->bound_sockets)
			top_up(picker, s, fit->sockets[s].taken > 0);
	for (uint32_t s = 0; s < fit->node->sockets; s++) {
		const struct berth_socket *socket = &fit->sockets[s];
		uint64_t restricted = berth_min(socket->taken, socket->restricted);

		cores += socket->taken;
		if (restricted && fit->node->cores_per_gpu)
			top_up(picker, s, berth_divide_up(restricted, fit->node->cores_per_gpu));
	}
	for (uint32_t s = 0; cores && s < fit->node->sockets; s++)
		top_up(picker, s, due_on(picker, &fit->sockets[s], cores));
	if (picker->asked->gres_request->basis != BERTH_PER_SOCKET)
		return;
	take(picker, BERTH_NONE, picker->left);
	for (uint32_t s = 0; s < fit->node->sockets; s++)
		if (fit->sockets[s].bound)
			top_up(picker, s, picker->asked->gres_request->each);
}

static bool shares_better(const struct picker *picker, uint32_t slot, uint32_t best)
{
	const struct berth_slot *slots = picker->fit->node->slots;
	uint64_t spare = spare_in(picker, slot, ANYWHERE);
	uint64_t best_spare = spare_in(picker, best, ANYWHERE);

	if (picker->fit->demand->flags & BERTH_LEAST_LOADED_DEVICE)
		return berth_times(spare, slots[best].capacity) >
		       berth_times(best_spare, slots[slot].capacity);
	if (slot == picker->asked->preferred_slot || best == picker->asked->preferred_slot)
		return slot == picker->asked->preferred_slot;
	return spare < best_spare;
}

/* Takes from the best device there with at least `least` to spare. */
static bool share_from(struct picker *picker, uint32_t place, uint64_t least, uint64_t most)
{
	uint32_t best = BERTH_NONE;

	for (uint32_t slot = 0; slot < picker->fit->node->slot_count; slot++)
		if (spare_in(picker, slot, place) >= least &&
		    (best == BERTH_NONE || shares_better(picker, slot, best)))
			best = slot;
	if (best == BERTH_NONE)
		return false;
	most = berth_min(most, spare_in(picker, best, ANYWHERE));
	picker->asked->slots[best] += most;
	picker->left -= most;
	return true;
}

static bool share_out(struct picker *picker, uint64_t least, uint64_t most)
{
	return share_from(picker, ANY_USED_SOCKET, least, most) ||
	       share_from(picker, BERTH_NONE, least, most) ||
	       (!berth_binds(picker->fit->demand) && share_from(picker, ANYWHERE, least, most));
}

static bool take_shares(struct picker *picker, bool may_span)
{
	const struct berth_gres_request *gres_request = picker->asked->gres_request;
	bool by_task = may_span && gres_request->basis == BERTH_PER_TASK;
	const struct berth_fit_work *fit = picker->fit;
	uint64_t unit = by_task ? gres_request->each : 1;

	/* Each socket that the job is bound to must have some. */
	if (may_span && berth_binds(fit->demand) && fit->bound_sockets > 1)
		for (uint32_t s = 0; s < fit->node->sockets && picker->left; s++)
			if (fit->sockets[s].taken)
				share_from(picker, s, unit, unit);
	if (!by_task && picker->left && share_out(picker, picker->left, picker->left))
		return true;
	while (may_span && picker->left)
		if (!share_out(picker, unit, by_task ? unit : picker->left))
			return false;
	return !picker->left;
}

bool berth_take_devices(const struct berth_fit_work *fit, const struct berth_device_request *asked)
{
	struct picker picker = { fit, asked, asked->count };
	const struct berth_slot *slot = fit->node->slots;
	uint32_t flags = fit->demand->flags;

	/* The GRES request fits, so the node has a slot of its name. */
	while (slot->name != asked->gres_request->name)
		slot++;
	if (slot->flags & BERTH_SLOT_SHARED)
		return take_shares(&picker, flags & BERTH_SHARES_SPAN_DEVICES &&
						    !(slot->flags & BERTH_SLOT_ONE_AT_ONCE));
	if (fit->state->node_class->affine)
		take_by_socket(&picker);
	take(&picker, BERTH_NONE, picker.left);
	take(&picker, ANY_USED_SOCKET, picker.left);
	if (!berth_binds(fit->demand))
		take(&picker, ANYWHERE, picker.left);
	return !picker.left;
}
