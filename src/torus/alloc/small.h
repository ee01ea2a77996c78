/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Places a job that is smaller than a midplane. */
#ifndef BERTH_TORUS_ALLOC_SMALL_H
#define BERTH_TORUS_ALLOC_SMALL_H

#include "torus/alloc/pod_search.h"

/* Finds a small block, or a box in a shared one. `cnodes` is rounded up already. */
bool berth_find_small(struct berth_pod_search *search, uint32_t cnodes,
		      struct berth_placement *placement);

#endif
