/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds boxes of nodes inside a block. All its wires are the job's own, so only shapes count. */
#include "torus/alloc/inside.h"

#include <stdlib.h>

#include "torus/geometry/span.h"

/* The span's positions in order, from its start. */
static uint32_t position_in(const struct berth_dim *dim, const struct berth_span *span,
			    uint32_t index)
{
	uint32_t position = span->start;

	if (!berth_dim_scatters(dim))
		return (position + index) % dim->length;
	while (index) {
		position = (position + 1) % dim->length;
		index -= berth_span_has(dim, span, position);
	}
	return position;
}

static uint32_t cell_in(const struct berth_torus *torus, const struct berth_block *block,
			uint32_t index)
{
	uint32_t cell = 0;

	for (uint32_t d = torus->grid.rank; d--; index /= block->spans[d].size)
		cell += torus->strides[d] * position_in(&torus->grid.dims[d], &block->spans[d],
							index % block->spans[d].size);
	return cell;
}

bool berth_inside_init(struct berth_inside *inside, const struct berth_site *site,
		       const struct berth_block *block)
{
	const struct berth_pod *pod = &site->pods[block->machine];
	struct berth_grid grid = { .rank = pod->torus->grid.rank };
	uint32_t size = berth_block_size(pod->torus, block);

	for (uint32_t d = 0; d < grid.rank; d++) {
		grid.dims[d].length = block->spans[d].size;
		if (pod->torus->grid.dims[d].kind == BERTH_SWITCHED)
			grid.dims[d].kind = BERTH_SWITCHED;
		else
			grid.dims[d].kind = block->spans[d].mesh ? BERTH_MESH : BERTH_RING;
	}
	*inside = (struct berth_inside){
		.torus = berth_torus_create(&grid),
		.nodes = malloc(size * sizeof(uint32_t)),
		.cells = berth_bits_create(size),
	};
	if (!inside->torus || !inside->nodes || !inside->cells)
		return false;
	for (uint32_t i = 0; i < size; i++)
		inside->nodes[i] = pod->nodes[cell_in(pod->torus, block, i)];
	return true;
}

void berth_inside_free(struct berth_inside *inside)
{
	berth_torus_destroy(inside->torus);
	free(inside->nodes);
	free(inside->cells);
}

bool berth_inside_find(struct berth_inside *inside, const struct berth_block_spec *spec,
		       uint32_t least, const uint64_t *free_nodes, struct berth_block *box)
{
	uint32_t size = berth_torus_next_size(inside->torus, spec, least);
	struct berth_torus_query query = {
		.spec = spec, .least = size, .most = size, .cells = inside->cells
	};

	berth_bits_clear_all(inside->cells, inside->torus->cells);
	for (uint32_t cell = 0; cell < inside->torus->cells; cell++)
		if (inside->nodes[cell] != BERTH_HOLE &&
		    berth_bits_test(free_nodes, inside->nodes[cell]))
			berth_bits_set(inside->cells, cell);
	return size && berth_torus_find(inside->torus, &query, box);
}

uint32_t berth_inside_node(const struct berth_inside *inside, const struct berth_block *box,
			   uint32_t index)
{
	return inside->nodes[cell_in(inside->torus, box, index)];
}
