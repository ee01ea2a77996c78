/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job that has whole blocks shares them with no other. */
#ifndef BERTH_CONS_SELECT_WHOLE_BLOCKS_H
#define BERTH_CONS_SELECT_WHOLE_BLOCKS_H

#include "cons/select/context.h"

/* Whether the request, or any job of the cluster, has whole blocks. */
bool berth_blocks_matter(const struct berth_search *search);

/* Takes out of `nodes` the blocks that the job may not enter at the search's moment. */
void berth_bar_blocks(const struct berth_search *search, uint64_t *nodes);

/* Marks for good the preemptees that may not share a block with the chosen nodes. */
void berth_clear_blocks(struct berth_search *search);

#endif
