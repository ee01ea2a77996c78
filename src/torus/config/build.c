/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adds pods and configured blocks to a site. */
#include "torus/config/build.h"

#include <stdlib.h>
#include <string.h>

#include "core/array.h"
#include "core/out_of_memory.h"
#include "torus/geometry/block.h"
#include "torus/geometry/span.h"

struct berth_pod *berth_site_add_pod(struct berth_site *site, const struct berth_grid *grid,
				     const struct berth_conf_pair *where,
				     struct berth_conf_error *error)
{
	if (berth_grid_fault(grid)) {
		berth_conf_fail(where, error, "%s", berth_grid_fault(grid));
		return NULL;
	}

	struct berth_pod *pods =
		berth_array_grow(site->pods, site->pod_count, site->pod_count + 1, sizeof(*pods));

	if (pods) {
		struct berth_pod *pod = &pods[site->pod_count++];

		site->pods = pods;
		*pod = (struct berth_pod){
			.name = strdup(where->value),
			.torus = berth_torus_create(grid),
			.layout = BERTH_DYNAMIC,
		};
		pod->nodes = pod->torus ? malloc(pod->torus->cells * sizeof(uint32_t)) : NULL;
		if (pod->name && pod->nodes) {
			for (uint32_t cell = 0; cell < pod->torus->cells; cell++)
				pod->nodes[cell] = BERTH_HOLE;
			return pod;
		}
	}
	berth_conf_fail(where, error, BERTH_OUT_OF_MEMORY);
	return NULL;
}

static const char *fault_of(const struct berth_pod *pod, const struct berth_block *block)
{
	const struct berth_torus *torus = pod->torus;

	for (uint32_t d = 0; d < torus->grid.rank; d++) {
		const struct berth_dim *dim = &torus->grid.dims[d];
		struct berth_span wires = berth_span_wires(dim, &block->spans[d]);

		if (dim->no_passthrough &&
		    !berth_bits_subset(wires.picks, block->spans[d].picks, BERTH_MAX_LINE))
			return "the block needs a pass-through, which DenyPassthrough forbids";
	}

	uint64_t *cells = berth_bits_create(torus->cells);
	const char *fault = NULL;

	if (!cells)
		return BERTH_OUT_OF_MEMORY;
	berth_block_add_cells(torus, block, cells);
	BERTH_FOR_EACH_BIT(cell, cells, torus->cells)
		if (pod->nodes[cell] == BERTH_HOLE)
			fault = "the block covers a place that has no node";
	free(cells);
	return fault;
}

static bool append_block(struct berth_pod *pod, const struct berth_block *block)
{
	struct berth_block *blocks = berth_array_grow(pod->blocks, pod->block_count,
						      pod->block_count + 1, sizeof(*blocks));

	if (blocks) {
		pod->blocks = blocks;
		blocks[pod->block_count++] = *block;
	}
	return blocks;
}

static bool is_whole(const struct berth_torus *torus, const struct berth_block *block)
{
	return berth_block_size(torus, block) == torus->cells && !block->boards;
}

/* The earlier block that a static layout cannot have beside this one, or NULL. */
static const struct berth_block *find_conflict(const struct berth_pod *pod,
					       const struct berth_block *block)
{
	if (pod->layout != BERTH_STATIC || is_whole(pod->torus, block) ||
	    berth_block_claim(pod->torus, block))
		return NULL;
	for (uint32_t i = 0; i < pod->block_count; i++)
		if (!is_whole(pod->torus, &pod->blocks[i]) &&
		    berth_blocks_conflict(pod->torus, &pod->blocks[i], block))
			return &pod->blocks[i];
	return NULL;
}

bool berth_site_add_block(struct berth_site *site, const struct berth_block *block,
			  const struct berth_conf_pair *where, struct berth_conf_error *error)
{
	struct berth_pod *pod = &site->pods[block->machine];
	const char *fault = fault_of(pod, block);

	if (fault)
		return berth_conf_fail(where, error, "%s", fault);

	const struct berth_block *conflicting = find_conflict(pod, block);

	if (!conflicting)
		return append_block(pod, block) ||
		       berth_conf_fail(where, error, BERTH_OUT_OF_MEMORY);

	char *name = berth_placement_name(site, &(struct berth_placement){ .block = *conflicting });

	berth_conf_fail(
		where, error,
		"the block shares a node or a wire with %s; only LayoutMode=OVERLAP allows that",
		name ? name : "an earlier one");
	free(name);
	return false;
}

bool berth_site_imply_whole(struct berth_site *site, uint32_t machine)
{
	struct berth_pod *pod = &site->pods[machine];
	const struct berth_grid *grid = &pod->torus->grid;
	struct berth_block whole = { .machine = machine };

	for (uint32_t d = 0; d < grid->rank; d++)
		whole.spans[d] =
			berth_span_run(&grid->dims[d], 0, grid->dims[d].length, BERTH_CONN_NAV);
	for (uint32_t i = 0; i < pod->block_count; i++)
		if (berth_blocks_equal(pod->torus, &pod->blocks[i], &whole))
			return true;
	return pod->layout == BERTH_DYNAMIC || fault_of(pod, &whole) || append_block(pod, &whole);
}

bool berth_copy_setting(char **setting, const struct berth_conf_pair *pair)
{
	return !pair || !*pair->value || (*setting = strdup(pair->value));
}
