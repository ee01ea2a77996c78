/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Limits a job to the restricted cores that its GPUs unlock (RestrictedCoresPerGPU). */
#include "cons/fit/restricted.h"

#include "cons/fit/gres.h"
#include "cons/fit/job_totals.h"
#include "cons/fit/shape.h"
#include "cons/fit/slots.h"
#include "cons/fit/work.h"
#include "cons/index/state.h"
#include "core/arithmetic.h"

#include <berth/machine.h>
#include <berth/request.h>

/* The most GPUs that the job could have beside one socket. */
static uint64_t devices_on(const struct berth_fit_work *fit, uint32_t socket)
{
	uint64_t sum = 0;

	for (uint32_t g = 0; g < fit->shape->key.gres_count; g++) {
		const struct berth_gres_request *gres_request = &fit->shape->gres_requests[g];
		uint64_t count = 0;

		for (uint32_t i = 0; i < fit->node->slot_count; i++)
			count += fit->node->slots[i].flags & BERTH_SLOT_GPU &&
				 berth_slot_spare(fit, gres_request, i) &&
				 (fit->node->slots[i].first_socket == BERTH_NONE ||
				  berth_slot_socket(fit, &fit->node->slots[i]) == socket);
		sum += gres_request->basis == BERTH_PER_SOCKET
			       ? berth_min(count, gres_request->each)
			       : count;
	}
	return sum;
}

void berth_unlock_cores_by_gpus(struct berth_fit_work *fit, uint64_t gpus)
{
	uint64_t each = fit->node->cores_per_gpu;
	uint64_t allowance = berth_times(gpus, each);
	/* Under enforced binding, each of the job's sockets needs one of the GPUs. */
	uint64_t waiting = fit->demand->flags & BERTH_ENFORCE_BINDING ? fit->bound_sockets : 0;

	for (uint32_t s = 0; s < fit->node->sockets; s++) {
		struct berth_socket *socket = &fit->sockets[s];
		uint32_t general = berth_state_general(fit->state)[s];
		uint64_t here = socket->bound ? devices_on(fit, s) : 0;
		bool served = waiting && socket->bound;

		waiting -= served;
		socket->restricted =
			berth_min(socket->restricted,
				  berth_min(berth_less(allowance, waiting * each), here * each));
		socket->cores = berth_min(socket->cores, general + socket->restricted);
		if (fit->demand->grain == BERTH_BY_SOCKET &&
		    general + socket->restricted < fit->node->cores_per_socket)
			socket->cores = 0;
		/* A GPU that has a place unlocks nothing elsewhere. */
		uint64_t spent =
			fit->bound_sockets && each
				? each * berth_max(berth_divide_up(socket->restricted, each),
						   served)
				: socket->restricted;

		allowance = berth_less(allowance, spent);
	}
}

static void unlock_for_shares(struct berth_fit_work *fit, uint32_t s, uint64_t most,
			      uint64_t *allowance)
{
	struct berth_socket *socket = &fit->sockets[s];
	uint64_t more = berth_min(berth_min(most, *allowance), socket->locked);

	socket->restricted += more;
	socket->locked -= more;
	*allowance -= more;
}

void berth_unlock_cores_by_shares(struct berth_fit_work *fit, uint64_t shares)
{
	uint64_t allowance = berth_times(shares, fit->node->cores_per_gpu);
	uint32_t sockets = fit->node->sockets;

	for (uint32_t s = 0; s < sockets; s++) {
		struct berth_socket *socket = &fit->sockets[s];

		socket->locked = berth_has_wanted_gpu(fit, s)
					 ? berth_min(socket->restricted, socket->cores)
					 : 0;
		socket->restricted = 0;
		/* Under enforced binding, each of the job's sockets needs a core. */
		if (socket->bound && berth_binds(fit->demand))
			unlock_for_shares(fit, s, 1, &allowance);
	}
	for (uint32_t s = 0; s < sockets; s++)
		if (fit->sockets[s].bound)
			unlock_for_shares(fit, s, UINT64_MAX, &allowance);
	for (uint32_t s = 0; s < sockets; s++) {
		struct berth_socket *socket = &fit->sockets[s];

		unlock_for_shares(fit, s, UINT64_MAX, &allowance);
		socket->cores = berth_min(socket->cores,
					  berth_state_general(fit->state)[s] + socket->restricted);
	}
}

void berth_cap_restricted_cores(struct berth_fit_work *fit, uint64_t gpus)
{
	uint64_t most = berth_times(gpus, fit->node->cores_per_gpu);

	for (uint32_t s = 0; s < fit->node->sockets; s++) {
		struct berth_socket *socket = &fit->sockets[s];

		socket->restricted = berth_min(socket->restricted, most);
		socket->cores = berth_min(socket->cores,
					  berth_state_general(fit->state)[s] + socket->restricted);
	}
}
