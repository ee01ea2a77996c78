/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds a block of whole cells in one pod, or an idle one of any size. */
#ifndef BERTH_TORUS_ALLOC_WHOLE_H
#define BERTH_TORUS_ALLOC_WHOLE_H

#include "torus/alloc/pod_search.h"

/* The best idle block that exists, or NULL. `cnodes` is 0 for one of whole cells. */
const struct berth_block_record *berth_find_existing(const struct berth_pod_search *search,
						     uint32_t cnodes);

/* Finds a block of whole cells, which may or may not exist yet. */
bool berth_find_whole(const struct berth_pod_search *search, struct berth_block *block);

#endif
