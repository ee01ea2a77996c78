/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One node's part of a job, as cores by socket, devices, and what is charged for them. */
#ifndef BERTH_CONS_FIT_PLACE_H
#define BERTH_CONS_FIT_PLACE_H

#include "cons/fit/shape.h"
#include "cons/fit/work.h"
#include "cons/index/state.h"

#include <berth/cluster.h>

/* place.c */
struct berth_portion {
	enum berth_reach reach;
	uint32_t tasks;
	const uint64_t *limits;	 /* of each GRES request: what the node was fitted for */
	const uint64_t *counts;	 /* and what it gets */
	uint32_t preferred_slot; /* to share out, or BERTH_NONE */
	bool pack_sockets;	 /* fill sockets instead of alternating between them */
};

/* Whether berth_place() would succeed. */
bool berth_can_place(struct berth_fit_work *fit, const struct berth_shape *shape,
		     const struct berth_state *state, const struct berth_portion *portion);

/* Leaves the cores by socket in `fit`, and the rest in *share and `slots`. False if no fit. */
bool berth_place(struct berth_fit_work *fit, const struct berth_shape *shape,
		 const struct berth_state *state, const struct berth_portion *portion,
		 struct berth_share *share, uint64_t *slots);

#endif
