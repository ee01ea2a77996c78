/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Places a step inside its job's cnodes. */
#include <berth/torus_table.h>

#include "torus/alloc/inside.h"
#include "torus/alloc/table.h"
#include "torus/geometry/cnodes.h"

#define MIDPLANE_SIDE 4 /* cnodes */

/* Gaps in a block do not count. */
static struct berth_point relative_corner(const struct berth_torus *torus,
					  const struct berth_block *block,
					  const struct berth_cnode_step *step)
{
	struct berth_point midplane = berth_torus_point(torus, step->cell);
	struct berth_cnode_box whole = berth_boards_box(block->first_board, block->boards);
	struct berth_point corner = { .rank = BERTH_CNODE_DIMS };

	for (uint32_t d = 0; d < corner.rank; d++)
		corner.at[d] = step->box.corner[d] - whole.corner[d];
	for (uint32_t d = 0; d < midplane.rank; d++)
		for (uint32_t position = block->spans[d].start; position != midplane.at[d];
		     position = (position + 1) % torus->grid.dims[d].length)
			corner.at[d] +=
				berth_bits_test(block->spans[d].picks, position) * MIDPLANE_SIDE;
	return corner;
}

static struct berth_cnodes free_for_steps(const struct berth_block_table *table,
					  const struct berth_step_query *query, uint32_t cell)
{
	struct berth_cnode_box box = berth_placement_box(query->job);
	struct berth_cnodes free = berth_cnode_box_members(&box);

	berth_bits_and_not(free.bits, free.bits, table->failed[cell].bits, BERTH_CNODES);
	for (uint32_t i = 0; i < query->running_count; i++) {
		const struct berth_cnode_step *other = &query->running[i];

		if (other->whole)
			return (struct berth_cnodes){ 0 };
		if (other->cell == cell)
			berth_bits_and_not(free.bits, free.bits,
					   berth_cnode_box_members(&other->box).bits, BERTH_CNODES);
	}
	return free;
}

bool berth_place_shaped_step(struct berth_block_table *table, const struct berth_step_query *query,
			     const struct berth_block_spec *spec, struct berth_cnode_step *step)
{
	const struct berth_block *block = &query->job->block;
	const struct berth_torus *torus = berth_site_torus(table->site, block);
	struct berth_cnode_box box = berth_placement_box(query->job);
	uint32_t all = berth_cnode_box_size(&box) * berth_block_size(torus, block);
	uint32_t size = berth_cnodes_round_up(query->cnodes, 1);

	*step = (struct berth_cnode_step){ .whole = !spec->geometry.rank &&
						    (size > BERTH_CNODES || size == all) };
	if (!table->site->midplane || size > all)
		return false;
	if (step->whole)
		return !query->running_count;
	for (; step->cell < torus->cells; step->cell++) {
		if (!berth_block_has(torus, block, step->cell))
			continue;

		struct berth_cnodes free = free_for_steps(table, query, step->cell);

		if (berth_cnodes_find_shaped(table->site->midplane, &free, spec, size,
					     &step->box)) {
			step->corner = relative_corner(torus, block, step);
			return true;
		}
	}
	return false;
}

bool berth_block_table_place_step(struct berth_block_table *table,
				  const struct berth_step_query *query,
				  struct berth_cnode_step *step)
{
	return berth_place_shaped_step(table, query, &(struct berth_block_spec){ 0 }, step);
}
