/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Places a job: works out what is free in each pod, and searches it. */
#include <berth/torus_table.h>

#include <string.h>

#include "torus/alloc/small.h"
#include "torus/alloc/whole.h"
#include "torus/geometry/grid.h"

static void note_occupancy(struct berth_block_table *table, const struct berth_block_query *query)
{
	for (uint32_t i = 0; i < table->record_count; i++) {
		table->records[i]->occupied = table->records[i]->exclusive = false;
		table->records[i]->used = (struct berth_cnodes){ 0 };
	}
	for (uint32_t i = 0; !query->ever && i < table->job_count; i++) {
		const struct berth_placed_job *job = &table->jobs[i];
		struct berth_block_record *record = job->record;

		if (query->gone && query->gone(query->context, job->key))
			continue;
		record->occupied = true;
		record->exclusive |= !berth_cnode_box_size(&job->placement.box);
		if (query->cnodes && !record->exclusive) {
			struct berth_cnodes held = berth_cnode_box_members(&job->placement.box);

			berth_bits_or(record->used.bits, record->used.bits, held.bits,
				      BERTH_CNODES);
		}
	}
}

/* The scratch sets hold what is taken, until find_free_space() inverts them. */
static void mark_obstacle(const struct berth_pod_search *search,
			  const struct berth_block_record *record)
{
	const struct berth_table_scratch *scratch = search->scratch;
	const struct berth_torus *torus = search->pod->torus;
	const struct berth_block *block = &record->entry.block;
	uint16_t *boards = in_error(search, record) ? scratch->error_boards : scratch->busy_boards;

	berth_block_add_cells(torus, block, scratch->cells);
	berth_block_add_wires(torus, block, scratch->wires);
	if (!search->table->site->midplane)
		return;
	if (search->query->cnodes) {
		berth_bits_clear_all(scratch->block_cells, torus->cells);
		berth_block_add_cells(torus, block, scratch->block_cells);
		BERTH_FOR_EACH_BIT(cell, scratch->block_cells, torus->cells)
			boards[cell] |= berth_block_boards(block);
	}
	/* Wires run through a midplane's nodeboards. */
	for (uint32_t d = 0; block->boards && in_error(search, record) && d < torus->grid.rank; d++)
		berth_bits_set(scratch->wires + d * torus->words, record->first_cell);
}

static void invert(const struct berth_torus *torus, uint64_t *cells, uint64_t *wires)
{
	berth_bits_not(cells, cells, torus->cells);
	for (uint32_t d = 0; torus->wired && d < torus->grid.rank; d++)
		berth_bits_not(wires + d * torus->words, wires + d * torus->words, torus->cells);
}

/* Fills in the scratch sets. False if the job requires nodes outside the pod. */
static bool find_free_space(struct berth_pod_search *search)
{
	const struct berth_block_table *table = search->table;
	const struct berth_block_query *query = search->query;
	const struct berth_table_scratch *scratch = search->scratch;
	const struct berth_torus *torus = search->pod->torus;

	if (query->required) {
		berth_pod_cells(search->pod, scratch->required, query->required);
		search->torus_query.required = scratch->required;
		if (berth_bits_count(scratch->required, torus->cells) !=
		    berth_bits_count(query->required, table->site->node_count))
			return false;
	}
	berth_pod_cells(search->pod, scratch->usable, query->usable);
	berth_bits_clear_all(scratch->cells, torus->cells);
	if (query->ever)
		berth_bits_clear_all(scratch->wires, berth_wire_bits(torus));
	else if (torus->wired)
		berth_bits_copy(scratch->wires, table->broken[search->machine],
				berth_wire_bits(torus));
	if (table->site->midplane) {
		memset(scratch->busy_boards, 0, sizeof(uint16_t) * torus->cells);
		memset(scratch->error_boards, 0, sizeof(uint16_t) * torus->cells);
	}
	for (uint32_t i = 0; i < table->record_count; i++)
		if (is_here(search, table->records[i]) && !is_idle(search, table->records[i]))
			mark_obstacle(search, table->records[i]);
	if (query->planned && query->planned->machine == search->machine)
		berth_block_add_wires(torus, query->planned, scratch->wires);
	if (query->any_wires)
		berth_bits_clear_all(scratch->wires, berth_wire_bits(torus));
	invert(torus, scratch->cells, scratch->wires);
	berth_bits_and(scratch->cells, scratch->cells, scratch->usable, torus->cells);
	return true;
}

static uint32_t largest_size(const struct berth_site *site, const struct berth_block_query *query)
{
	struct berth_block_spec any_shape = *query->spec;

	any_shape.geometry.rank = 0;

	uint32_t rounded = berth_site_next_size(site, &any_shape, query->least);
	uint32_t size = rounded > query->wanted ? rounded : query->wanted;

	return size < query->most ? size : query->most;
}

bool berth_block_table_place(struct berth_block_table *table, const struct berth_block_query *query,
			     struct berth_placement *placement)
{
	const struct berth_site *site = table->site;
	uint32_t cnodes =
		site->midplane && query->cnodes ? berth_site_round_cnodes(site, query->cnodes) : 0;
	struct berth_pod_search search = {
		.table = table,
		.query = query,
		.scratch = &table->scratch,
		.torus_query = {
			.spec = query->spec,
			.least = query->least,
			.most = query->wanted < query->most ? largest_size(site, query) : query->most,
			.largest_first = !site->midplane,
			.cells = table->scratch.cells,
			.wires = table->scratch.wires,
		},
	};
	bool found = false;

	note_occupancy(table, query);
	/* A later pod is used only if it has a larger block for the job. */
	for (; search.machine < site->pod_count &&
	       search.torus_query.least <= search.torus_query.most;
	     search.machine++) {
		struct berth_placement place = { 0 };

		search.pod = &site->pods[search.machine];
		if (!find_free_space(&search) ||
		    !(cnodes && cnodes < BERTH_CNODES ? berth_find_small(&search, cnodes, &place)
						      : berth_find_whole(&search, &place.block)))
			continue;
		*placement = place;
		search.torus_query.least = berth_block_size(search.pod->torus, &place.block) + 1;
		found = true;
	}
	return found;
}
