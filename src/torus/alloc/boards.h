/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells which nodeboards and cnodes of a midplane a job may have. */
#ifndef BERTH_TORUS_ALLOC_BOARDS_H
#define BERTH_TORUS_ALLOC_BOARDS_H

#include "torus/alloc/pod_search.h"

/* Whether the midplane is usable, suits the spec, and is the only one that is required, if any. */
bool berth_may_use_midplane(const struct berth_pod_search *search, uint32_t cell);

/* Finds the box that a sub-block job would get in a block, apart from `used`, which may be NULL. */
bool berth_find_box(const struct berth_pod_search *search, const struct berth_block *block,
		    const struct berth_cnodes *used, struct berth_cnode_box *box);

/* Whether the job could start on the block's nodeboards of that midplane. */
bool berth_boards_open(const struct berth_pod_search *search, uint32_t cell,
		       const struct berth_block *block);

#endif
