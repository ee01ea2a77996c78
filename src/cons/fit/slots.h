/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What one slot of a node has free for a job, and where it is. */
#ifndef BERTH_CONS_FIT_SLOTS_H
#define BERTH_CONS_FIT_SLOTS_H

#include "cons/fit/shape.h"
#include "cons/fit/work.h"

#include <berth/bitstring.h>
#include <berth/machine.h>
#include <berth/request.h>

#include <stddef.h>

/* Whether a slot has the name and type asked for. */
static inline bool berth_serves(const struct berth_slot *slot,
				const struct berth_gres_request *gres_request)
{
	return slot->name == gres_request->name &&
	       (!gres_request->type || slot->type == gres_request->type);
}

/* A slot that is attached to no socket in particular is near all. */
static inline bool berth_is_near(const struct berth_node *node, uint32_t slot, uint32_t socket)
{
	const struct berth_slot *device = &node->slots[slot];

	if (device->first_socket == BERTH_NONE)
		return true;
	return device->first_socket <= socket && socket <= device->last_socket &&
	       !(node->gaps && berth_bits_test(node->gaps, (size_t)slot * node->sockets + socket));
}

/* Whether a job that has shares of this device can have none of another. */
static inline bool berth_is_sole_source(const struct berth_demand *demand,
					const struct berth_slot *slot)
{
	return slot->flags & BERTH_SLOT_SHARED && (!(demand->flags & BERTH_SHARES_SPAN_DEVICES) ||
						   slot->flags & BERTH_SLOT_ONE_AT_ONCE);
}

/* How much of a slot is free for one GRES request. */
uint64_t berth_slot_spare(const struct berth_fit_work *fit,
			  const struct berth_gres_request *gres_request, uint32_t slot);

/* The socket that a slot counts as on: of several, the first with cores to give. */
uint32_t berth_slot_socket(const struct berth_fit_work *fit, const struct berth_slot *slot);

/* Whether a GPU of a type that the job asks for, whole or in shares, is near; free or not. */
bool berth_has_wanted_gpu(const struct berth_fit_work *fit, uint32_t socket);

#endif
