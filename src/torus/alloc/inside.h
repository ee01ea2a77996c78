/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Boxes for steps inside a job's block, for the plugin and the command alike. */
#ifndef BERTH_TORUS_ALLOC_INSIDE_H
#define BERTH_TORUS_ALLOC_INSIDE_H

#include <berth/torus_table.h>

/* A block as a grid of its own: it begins at the block's start, and leaves out its gaps. */
struct berth_inside {
	struct berth_torus *torus;
	uint32_t *nodes; /* for each of its cells */
	uint64_t *cells; /* room for a set of them */
};

/* False if memory is short. Free it in either case. */
bool berth_inside_init(struct berth_inside *inside, const struct berth_site *site,
		       const struct berth_block *block);

/* Frees what it holds. */
void berth_inside_free(struct berth_inside *inside);

/* Finds a box of the next size from `least` up, among a set of the site's nodes. */
bool berth_inside_find(struct berth_inside *inside, const struct berth_block_spec *spec,
		       uint32_t least, const uint64_t *free_nodes, struct berth_block *box);

/* A box's nodes in order, from its corner, with the last dimension changing fastest. */
uint32_t berth_inside_node(const struct berth_inside *inside, const struct berth_block *box,
			   uint32_t index);

/* Like berth_block_table_place_step(), for a box of cnodes that suits the spec. */
bool berth_place_shaped_step(struct berth_block_table *table, const struct berth_step_query *query,
			     const struct berth_block_spec *spec, struct berth_cnode_step *step);

#endif
