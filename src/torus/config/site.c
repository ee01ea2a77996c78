/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Maps between a site's cells and the cluster's nodes, and finds the sizes that it offers. */
#include <berth/torus_site.h>

void berth_pod_cells(const struct berth_pod *pod, uint64_t *cells, const uint64_t *nodes)
{
	berth_bits_clear_all(cells, pod->torus->cells);
	if (pod->in_a_row) {
		berth_bits_copy_range(cells, 0, nodes, pod->nodes[0], pod->torus->cells);
		return;
	}
	for (uint32_t cell = 0; cell < pod->torus->cells; cell++)
		if (pod->nodes[cell] != BERTH_HOLE && berth_bits_test(nodes, pod->nodes[cell]))
			berth_bits_set(cells, cell);
}

bool berth_site_add_nodes(const struct berth_site *site, const struct berth_block *block,
			  uint64_t *cells, uint64_t *nodes)
{
	const struct berth_pod *pod = &site->pods[block->machine];

	berth_bits_clear_all(cells, pod->torus->cells);
	berth_block_add_cells(pod->torus, block, cells);
	BERTH_FOR_EACH_BIT(cell, cells, pod->torus->cells) {
		if (pod->nodes[cell] == BERTH_HOLE)
			return false;
		berth_bits_set(nodes, pod->nodes[cell]);
	}
	return true;
}

static uint32_t smaller_size(uint32_t a, uint32_t b)
{
	return !a || (b && b < a) ? b : a;
}

uint32_t berth_site_next_size(const struct berth_site *site, const struct berth_block_spec *spec,
			      uint32_t least)
{
	uint32_t next = 0;

	for (const struct berth_pod *pod = site->pods; pod < site->pods + site->pod_count; pod++) {
		if (pod->layout == BERTH_DYNAMIC)
			next = smaller_size(next, berth_torus_next_size(pod->torus, spec, least));
		for (uint32_t i = 0; i < pod->block_count; i++) {
			const struct berth_block *block = &pod->blocks[i];
			uint32_t size = berth_block_size(pod->torus, block);

			if (size >= least && !block->boards &&
			    berth_block_suits(pod->torus, block, spec))
				next = smaller_size(next, size);
		}
	}
	return next;
}

uint32_t berth_site_round_cnodes(const struct berth_site *site, uint32_t count)
{
	return berth_cnodes_round_up(count, site->sub_blocks ? 1 : site->smallest_block);
}

const char *berth_site_image(const struct berth_site *site, const struct berth_block *block)
{
	for (uint32_t i = 0; i < site->block_image_count; i++)
		if (site->block_images[i] &&
		    berth_blocks_equal(site->pods->torus, &site->pods->blocks[i], block))
			return site->block_images[i];
	return site->image;
}

struct berth_cnode_box berth_placement_box(const struct berth_placement *placement)
{
	if (berth_cnode_box_size(&placement->box))
		return placement->box;
	return berth_boards_box(placement->block.first_board, placement->block.boards);
}
