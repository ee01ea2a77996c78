/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What one slot of a node has free for a job, and where it is. */
#include "cons/fit/slots.h"

#include "cons/fit/job_totals.h"
#include "cons/fit/shape.h"
#include "cons/fit/work.h"
#include "core/arithmetic.h"

#include <berth/machine.h>
#include <berth/request.h>

static bool other_device_shared(const struct berth_fit_work *fit, uint32_t slot)
{
	for (uint32_t other = 0; other < fit->node->slot_count; other++)
		if (fit->state->used[other] &&
		    fit->node->slots[other].name == fit->node->slots[slot].name)
			return true;
	return false;
}

uint64_t berth_slot_spare(const struct berth_fit_work *fit,
			  const struct berth_gres_request *gres_request, uint32_t slot)
{
	const struct berth_slot *device = &fit->node->slots[slot];
	const uint64_t *used = fit->state->used;

	if (!berth_serves(device, gres_request) ||
	    (device->twin != BERTH_NONE && used[device->twin]) ||
	    (device->flags & BERTH_SLOT_ONE_AT_ONCE && !used[slot] &&
	     other_device_shared(fit, slot)))
		return 0;

	uint64_t spare = berth_less(device->capacity, used[slot]);

	/* A task's shares never span devices. */
	if (device->flags & BERTH_SLOT_SHARED && gres_request->basis == BERTH_PER_TASK) {
		uint64_t tasks = spare / gres_request->each;

		spare = gres_request->each *
			(fit->demand->flags & BERTH_DEVICE_PER_TASK ? tasks > 0 : tasks);
	}
	return spare;
}

uint32_t berth_slot_socket(const struct berth_fit_work *fit, const struct berth_slot *slot)
{
	if (slot->first_socket == slot->last_socket)
		return slot->first_socket;
	for (uint32_t s = slot->first_socket; s <= slot->last_socket; s++)
		if (fit->sockets[s].cores && berth_is_near(fit->node, slot - fit->node->slots, s))
			return s;
	return slot->first_socket;
}

bool berth_has_wanted_gpu(const struct berth_fit_work *fit, uint32_t socket)
{
	for (uint32_t i = 0; i < fit->node->slot_count; i++) {
		const struct berth_slot *slot = &fit->node->slots[i];

		if (!(slot->flags & (BERTH_SLOT_GPU | BERTH_SLOT_SHARED)) ||
		    !berth_is_near(fit->node, i, socket))
			continue;
		for (uint32_t g = 0; g < fit->shape->key.gres_count; g++)
			if (berth_serves(slot, &fit->shape->gres_requests[g]))
				return true;
	}
	return false;
}
