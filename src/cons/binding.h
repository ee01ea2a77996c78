/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where devices decide which cores a job may have, gres.c picks sockets by their
 * free cores, and ties each device to one. That can miss a fit. These functions try
 * every distinct set of a node's free devices instead, up to a few thousand sets.
 */
#ifndef BERTH_CONS_BINDING_H
#define BERTH_CONS_BINDING_H

#include "fit.h"

/* Whether berth_fit_gres() can miss a fit on such a node. */
static inline bool berth_binding_is_hard(const struct berth_shape *shape,
					 const struct berth_kind *kind)
{
	const struct berth_outline *outline = &shape->outline;
	bool by_socket = false;

	if (!outline->want_count || outline->demand.flags & BERTH_WHOLE_NODE)
		return false;
	for (uint32_t w = 0; w < outline->want_count; w++)
		by_socket |= shape->wants[w].basis == BERTH_PER_SOCKET;
	if (kind->kept || (kind->wide && by_socket))
		return true;
	return berth_binds(&outline->demand) && kind->affine &&
	       (kind->wide || by_socket || outline->want_count > 1);
}

/* The most of one GRES that the node has for the job, wherever its cores are. */
uint64_t berth_binding_supply(const struct berth_fit *fit, const struct berth_want *want);

/*
 * Follows berth_fit_cpus(). Finds devices, `counts` of each want, that bring cores
 * for `tasks`, and writes them to `slots`. The fit is left with the cores that the
 * job may use, of which it has taken those that it must. A count for each socket
 * is raised if the job needs more sockets.
 */
bool berth_binding_find(struct berth_fit *fit, uint64_t *counts, uint32_t tasks, uint64_t *slots);

/*
 * Follows berth_binding_find(). Takes more cores, near the devices first, until the job has
 * `cores` on at least `sockets` sockets.
 */
void berth_binding_take(struct berth_fit *fit, uint32_t cores, uint32_t sockets);

/*
 * The most tasks that the node holds with `totals` of each want that is a job total;
 * 0 if it cannot hold those at all. No time goes on proving `known` tasks or fewer.
 */
uint32_t berth_binding_most_tasks(struct berth_fit *fit, const struct berth_shape *shape,
				  const struct berth_state *state, const uint64_t *totals,
				  uint32_t known);

#endif
