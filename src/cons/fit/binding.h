/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where devices decide which cores a job may have, gres.c picks sockets by their free cores, and
 * ties each device to one. That can miss a fit. These functions try every distinct set of a node's
 * free devices instead, up to a few thousand sets.
 */
#ifndef BERTH_CONS_FIT_BINDING_H
#define BERTH_CONS_FIT_BINDING_H

#include "cons/fit/gres.h"
#include "cons/fit/job_totals.h"
#include "cons/fit/shape.h"
#include "cons/fit/work.h"
#include "cons/index/machine.h"
#include "cons/index/state.h"

#include <berth/request.h>

/* Whether berth_fit_gres() can miss a fit on such a node. */
static inline bool berth_binding_is_hard(const struct berth_shape *shape,
					 const struct berth_node_class *node_class)
{
	const struct berth_shape_key *key = &shape->key;
	bool by_socket = false;

	if (!key->gres_count || key->demand.flags & BERTH_WHOLE_NODE)
		return false;
	for (uint32_t g = 0; g < key->gres_count; g++)
		by_socket |= shape->gres_requests[g].basis == BERTH_PER_SOCKET;
	if (node_class->restricted || (node_class->wide && by_socket))
		return true;
	return berth_binds(&key->demand) && node_class->affine &&
	       (node_class->wide || by_socket || key->gres_count > 1);
}

/* The most steps of one that are worth taking. */
#define BERTH_WIDEST_SLOW_GAP 64

/* By how much to lower an amount that failed: by one, or by half of a wide gap. */
static inline uint64_t berth_step_down(uint64_t amount, uint64_t least)
{
	return amount - least > BERTH_WIDEST_SLOW_GAP ? (amount - least) / 2 : 1;
}

/* The most of one GRES that the node has for the job, wherever its cores are. */
uint64_t berth_binding_supply(const struct berth_fit_work *fit,
			      const struct berth_gres_request *gres_request);

/*
 * Follows berth_fit_cpus(). Finds devices, `counts` of each GRES, that bring cores for `tasks`,
 * and writes them to `slots`. The fit is left with the cores that the job may use, of which it has
 * taken those that it must. A count for each socket is raised if the job needs more sockets.
 */
bool berth_binding_find(struct berth_fit_work *fit, uint64_t *counts, uint32_t tasks,
			uint64_t *slots);

/*
 * Follows berth_binding_find(). Takes more cores, near the devices first, until the job has
 * `cores` on at least `sockets` sockets.
 */
void berth_binding_take(struct berth_fit_work *fit, uint32_t cores, uint32_t sockets);

/*
 * The most tasks that the node holds with `totals` of each GRES that is a job total; 0 if it
 * cannot hold those at all. No time goes on proving `known` tasks or fewer.
 */
uint32_t berth_binding_most_tasks(struct berth_fit_work *fit, const struct berth_shape *shape,
				  const struct berth_state *state, const uint64_t *totals,
				  uint32_t known);

#endif
