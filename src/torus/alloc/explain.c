/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds out why a job has no block. */
#include <berth/torus_explain.h>

#include <string.h>

#include "torus/alloc/table.h"

/* Among the nodes in both sets, in cnodes, as if every node were a midplane. */
static size_t count_free(const struct berth_block_table *table, const uint64_t *among,
			 const uint64_t *usable)
{
	const struct berth_site *site = table->site;
	size_t free = berth_bits_count_and(among, usable, site->node_count) * BERTH_CNODES;

	for (uint32_t i = 0; i < table->job_count; i++) {
		const struct berth_block *block = &table->jobs[i].placement.block;
		const struct berth_pod *pod = &site->pods[block->machine];
		struct berth_cnode_box box = berth_placement_box(&table->jobs[i].placement);
		size_t each = berth_cnode_box_size(&box);

		berth_bits_clear_all(table->scratch.block_cells, pod->torus->cells);
		berth_block_add_cells(pod->torus, block, table->scratch.block_cells);
		BERTH_FOR_EACH_BIT(cell, table->scratch.block_cells, pod->torus->cells) {
			uint32_t node = pod->nodes[cell];

			if (node != BERTH_HOLE && berth_bits_test(among, node) &&
			    berth_bits_test(usable, node))
				free -= each < free ? each : free;
		}
	}
	return free;
}

struct berth_hindrance berth_block_table_explain(struct berth_block_table *table,
						 const struct berth_block_query *query,
						 const uint64_t *allowed)
{
	const struct berth_site *site = table->site;
	bool small = site->midplane && query->cnodes && query->cnodes < BERTH_CNODES;
	struct berth_hindrance found = {
		.free = count_free(table, site->nodes, query->usable) / (small ? 1 : BERTH_CNODES),
	};
	struct berth_block_query relaxed = *query;

	if (berth_block_table_place(table, query, &found.place))
		return found;
	relaxed.any_wires = true;
	if (berth_block_table_place(table, &relaxed, &found.place)) {
		found.holdup = BERTH_HOLDUP_WIRE;
		for (uint32_t i = 0; i < table->job_count && !found.holder; i++)
			if (berth_placements_clash(site, &found.place, &table->jobs[i].placement))
				found.holder = table->jobs[i].key;
		return found;
	}
	relaxed.ever = true;
	relaxed.usable = allowed;
	if (!berth_block_table_place(table, &relaxed, &found.place))
		found.holdup = BERTH_HOLDUP_NEVER;
	else if (!small && query->required &&
		 count_free(table, query->required, query->usable) <
			 berth_bits_count(query->required, site->node_count) * BERTH_CNODES)
		found.holdup = BERTH_HOLDUP_NAMED;
	else if (found.free < (small ? berth_site_round_cnodes(site, query->cnodes) : query->least))
		found.holdup = BERTH_HOLDUP_ROOM;
	else
		found.holdup = BERTH_HOLDUP_SHAPE;
	return found;
}

static bool has_rank(const struct berth_site *site, uint32_t rank, bool or_more)
{
	for (uint32_t i = 0; i < site->pod_count; i++)
		if (site->pods[i].torus->grid.rank == rank ||
		    (or_more && site->pods[i].torus->grid.rank > rank))
			return true;
	return !rank;
}

static void print_sizes(FILE *out, const struct berth_site *site,
			const struct berth_block_spec *spec, uint32_t nodes)
{
	uint32_t below = 0;
	uint32_t above = berth_site_next_size(site, spec, 1);

	for (; above && above <= nodes; above = berth_site_next_size(site, spec, above + 1))
		below = above;
	if (below == nodes)
		fprintf(out, "no block of %u lies within the nodes that the job may use", nodes);
	else if (below && above)
		fprintf(out, "no block has %u nodes; the nearest sizes are %u and %u", nodes, below,
			above);
	else
		fprintf(out, "no block has %u nodes; the %s has %u", nodes,
			above ? "smallest" : "largest", above ? above : below);
}

static void print_cause(FILE *out, const struct berth_site *site,
			const struct berth_block_spec *spec, uint32_t nodes)
{
	struct berth_block_spec rotated = *spec;
	struct berth_block_spec meshed = *spec;
	uint32_t volume = berth_point_volume(&spec->geometry);

	rotated.no_rotate = false;
	for (uint32_t d = 0; d < BERTH_MAX_DIMS; d++)
		meshed.conn[d] = BERTH_CONN_MESH;
	if (!has_rank(site, spec->geometry.rank, false) ||
	    !has_rank(site, spec->start.rank, false) || !has_rank(site, spec->conn_count, true))
		fputs("geometry, start and conn take one value for each dimension", out);
	else if (spec->geometry.rank && berth_site_next_size(site, spec, 1) && volume != nodes)
		fprintf(out, "the geometry has %u nodes, but the job asks for %u", volume, nodes);
	else if (berth_site_next_size(site, spec, 1))
		print_sizes(out, site, spec, nodes);
	else if (berth_site_next_size(site, &rotated, 1))
		fputs("the geometry fits only if it is rotated: leave out norotate", out);
	else if (berth_site_next_size(site, &meshed, 1))
		fputs("that can be had only with conn=mesh", out);
	else
		fputs("no block has that shape", out);
}

void berth_site_refusal(char text[BERTH_REFUSAL_TEXT], const struct berth_site *site,
			const struct berth_block_spec *spec, uint32_t nodes)
{
	FILE *out = fmemopen(memset(text, 0, BERTH_REFUSAL_TEXT), BERTH_REFUSAL_TEXT - 1, "w");

	if (!out)
		return;
	print_cause(out, site, spec, nodes);
	for (uint32_t i = 0; i < site->pod_count; i++) {
		const struct berth_grid *grid = &site->pods[i].torus->grid;

		fprintf(out, "%s%s is ", i ? ", " : " (", site->pods[i].name);
		for (uint32_t d = 0; d < grid->rank; d++)
			fprintf(out, d ? "x%u" : "%u", grid->dims[d].length);
	}
	fputc(')', out);
	fclose(out);
}
