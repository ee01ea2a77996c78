/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prefers a block that exists, then new space, then space that idle blocks must give up. */
#include "torus/alloc/whole.h"

#include "torus/alloc/boards.h"
#include "torus/geometry/grid.h"

static bool is_open(const struct berth_pod_search *search, const struct berth_block *block)
{
	const struct berth_table_scratch *scratch = search->scratch;
	const struct berth_torus *torus = search->pod->torus;

	berth_bits_clear_all(scratch->block_cells, torus->cells);
	berth_bits_clear_all(scratch->block_wires, berth_wire_bits(torus));
	berth_block_add_cells(torus, block, scratch->block_cells);
	berth_block_add_wires(torus, block, scratch->block_wires);
	return berth_bits_subset(scratch->block_cells, search->torus_query.cells, torus->cells) &&
	       berth_bits_subset(scratch->block_wires, scratch->wires, berth_wire_bits(torus)) &&
	       (!search->torus_query.required ||
		berth_bits_subset(search->torus_query.required, scratch->block_cells,
				  torus->cells));
}

static bool matches(const struct berth_pod_search *search, const struct berth_block_record *record,
		    uint32_t cnodes)
{
	const struct berth_block *block = &record->entry.block;
	uint32_t size = record->cnodes / BERTH_CNODES;

	if (!is_idle(search, record))
		return false;
	if (cnodes)
		return record->cnodes == cnodes &&
		       berth_boards_open(search, record->first_cell, block);
	return size >= search->torus_query.least && size <= search->torus_query.most &&
	       !block->boards &&
	       berth_block_suits(search->pod->torus, block, search->torus_query.spec) &&
	       is_open(search, block);
}

enum boot_cost {
	BOOTED,
	CAN_BOOT,
	MUST_FREE_OTHERS,
	BOOT_COSTS,
};

static enum boot_cost boot_cost(const struct berth_pod_search *search,
				const struct berth_block_record *record)
{
	const struct berth_block_table *table = search->table;

	if (search->pod->layout != BERTH_OVERLAP || record->entry.state != BERTH_BLOCK_FREE)
		return BOOTED;
	for (uint32_t i = 0; i < table->record_count; i++)
		if (table->records[i]->entry.state != BERTH_BLOCK_FREE &&
		    berth_blocks_conflict(search->pod->torus, &table->records[i]->entry.block,
					  &record->entry.block))
			return MUST_FREE_OTHERS;
	return CAN_BOOT;
}

const struct berth_block_record *berth_find_existing(const struct berth_pod_search *search,
						     uint32_t cnodes)
{
	const struct berth_block_record *best = NULL;
	uint64_t best_cost = UINT64_MAX;
	bool keeps_idle = berth_keeps_idle(search->table->site, search->machine);

	for (uint32_t i = 0; best_cost && i < search->table->record_count; i++) {
		const struct berth_block_record *record = search->table->records[i];

		/* Other blocks end with their jobs. */
		if (!(keeps_idle || record->entry.configured) || !matches(search, record, cnodes))
			continue;

		uint64_t cost = boot_cost(search, record);

		if (search->torus_query.largest_first)
			cost += (uint64_t)(search->torus_query.most -
					   record->cnodes / BERTH_CNODES) *
				BOOT_COSTS;
		if (cost < best_cost) {
			best_cost = cost;
			best = record;
		}
	}
	return best;
}

/* Searches with the idle blocks from `first` on left standing. */
static bool find_sparing(const struct berth_pod_search *search, uint32_t first,
			 struct berth_block *block)
{
	const struct berth_table_scratch *scratch = search->scratch;
	struct berth_torus *torus = search->pod->torus;
	struct berth_torus_query torus_query = search->torus_query;

	berth_bits_clear_all(scratch->spare_cells, torus->cells);
	berth_bits_clear_all(scratch->spare_wires, berth_wire_bits(torus));
	for (uint32_t i = first; i < search->table->record_count; i++) {
		const struct berth_block_record *record = search->table->records[i];

		if (is_idle(search, record)) {
			berth_block_add_cells(torus, &record->entry.block, scratch->spare_cells);
			berth_block_add_wires(torus, &record->entry.block, scratch->spare_wires);
		}
	}
	berth_bits_and_not(scratch->spare_cells, torus_query.cells, scratch->spare_cells,
			   torus->cells);
	berth_bits_and_not(scratch->spare_wires, torus_query.wires, scratch->spare_wires,
			   berth_wire_bits(torus));
	torus_query.cells = scratch->spare_cells;
	torus_query.wires = scratch->spare_wires;
	return berth_torus_find(torus, &torus_query, block);
}

static bool find_new(const struct berth_pod_search *search, struct berth_block *block)
{
	uint32_t low = 0;
	uint32_t enough = search->table->record_count;

	if (!berth_torus_find(search->pod->torus, &search->torus_query, block))
		return false;
	if (search->query->ever || !berth_keeps_idle(search->table->site, search->machine))
		return true;
	/* Disregarding more idle blocks never hurts, so the fewest can be found by halving. */
	while (low < enough) {
		uint32_t middle = low + (enough - low) / 2;
		struct berth_block less_disruptive;

		if (find_sparing(search, middle, &less_disruptive)) {
			*block = less_disruptive;
			enough = middle;
		} else {
			low = middle + 1;
		}
	}
	return true;
}

bool berth_find_whole(const struct berth_pod_search *search, struct berth_block *block)
{
	const struct berth_block_record *record = berth_find_existing(search, 0);

	if (record)
		*block = record->entry.block;
	else if (search->pod->layout != BERTH_DYNAMIC || !find_new(search, block))
		return false;
	block->machine = search->machine;
	return true;
}
