/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a placement costs. Lower is better. */
#ifndef BERTH_CONS_COST_PREFERENCE_H
#define BERTH_CONS_COST_PREFERENCE_H

#include "cons/fit/node_fit.h"
#include "cons/fit/shape.h"
#include "cons/index/state.h"
#include "cons/index/view.h"

#include <berth/cluster.h>

/* Makes the packing policy from the view of the empty cluster. False if memory is short. */
bool berth_preference_init(struct berth_cluster *cluster, const struct berth_view *empty);

/* The cost of an even part of the job on a node, which must be able to take some. */
int64_t berth_memo_cost(struct berth_cluster *cluster, const struct berth_shape *shape,
			struct berth_memo *memo);

/* The slot that the packing policy would share out on such a node, or BERTH_NONE. */
uint32_t berth_preferred_slot(struct berth_cluster *cluster, const struct berth_shape *shape,
			      const struct berth_state *state);

/* The cost of the GPUs that `tasks` of the job would strand; never negative. */
int64_t berth_stranding_cost(const struct berth_cluster *cluster, const struct berth_shape *shape,
			     const struct berth_memo *memo, uint64_t tasks);

#endif
