/* SPDX-License-Identifier: GPL-2.0-or-later */
/* States and shapes in the packing policy's terms. */
#ifndef BERTH_CONS_COST_FOOTPRINT_H
#define BERTH_CONS_COST_FOOTPRINT_H

#include "cons/fit/node_fit.h"
#include "cons/fit/shape.h"
#include "cons/index/state.h"

#include <berth/packing.h>

/* If set, partial_slots[] gets the slot behind each of the partly shared GPUs. */
void berth_free_resources_of(const struct berth_state *state,
			     struct berth_free_resources *resources, uint32_t *partial_slots);

/* What `part` tasks of a job take, or as many of them as the memo's node fit allows. */
struct berth_footprint berth_footprint_of(const struct berth_shape *shape,
					  const struct berth_memo *memo,
					  const struct berth_free_resources *resources,
					  uint64_t part);

#endif
