/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Places a job that is smaller than a midplane: in a small block, or in a box of a shared one. */
#include "torus/alloc/small.h"

#include "torus/alloc/boards.h"
#include "torus/alloc/whole.h"

/* The size of the idle block that would have to be split for this one; 0 if smaller ones merge. */
static uint32_t split_for(const struct berth_pod_search *search, uint32_t cell,
			  const struct berth_block *block)
{
	const struct berth_block_table *table = search->table;
	uint32_t size = UINT32_MAX;

	for (uint32_t i = 0; i < table->record_count && table->records[i]->cnodes <= BERTH_CNODES;
	     i++) {
		const struct berth_block_record *record = table->records[i];

		if (record->first_cell == cell &&
		    berth_block_boards(&record->entry.block) & berth_block_boards(block))
			size = record->cnodes > block->boards * BERTH_BOARD_CNODES ? record->cnodes
										   : 0;
	}
	/* Boards that no block covers, beside some that are taken. */
	if (size == UINT32_MAX && !berth_bits_test(search->scratch->cells, cell))
		return BERTH_CNODES;
	return size;
}

/* The open run of boards that splits the least. Only with `anywhere` on an untouched midplane. */
static bool find_boards(const struct berth_pod_search *search, uint32_t cnodes, bool anywhere,
			struct berth_block *found)
{
	const struct berth_torus *torus = search->pod->torus;
	/* split_for() gives UINT32_MAX for an untouched midplane. */
	uint64_t best = anywhere ? UINT64_MAX : UINT32_MAX;
	bool any = false;

	BERTH_FOR_EACH_BIT(cell, search->scratch->usable, torus->cells) {
		struct berth_block block = berth_block_at(torus, cell);

		block.boards = cnodes / BERTH_BOARD_CNODES;
		for (; best && block.first_board < BERTH_BOARDS;
		     block.first_board += block.boards) {
			if (search->scratch->busy_boards[cell] & berth_block_boards(&block))
				continue;

			uint32_t split = split_for(search, cell, &block);

			if (split < best && berth_boards_open(search, cell, &block)) {
				best = split;
				*found = block;
				any = true;
			}
		}
	}
	return any;
}

/* A whole midplane in which the given part, from board 0, is open. */
static bool open_midplane(struct berth_pod_search *search, uint32_t cnodes,
			  struct berth_block *block)
{
	const struct berth_torus *torus = search->pod->torus;
	uint32_t boards = cnodes / BERTH_BOARD_CNODES % BERTH_BOARDS;
	struct berth_pod_search narrow = *search;
	uint64_t *cells = search->scratch->open_cells;

	berth_bits_copy(cells, search->scratch->cells, torus->cells);
	BERTH_FOR_EACH_BIT(cell, cells, torus->cells) {
		*block = berth_block_at(torus, cell);
		block->boards = boards;
		if (!berth_boards_open(search, cell, block))
			berth_bits_clear(cells, cell);
	}
	narrow.torus_query.cells = cells;
	narrow.torus_query.least = narrow.torus_query.most = 1;
	if (!berth_find_whole(&narrow, block))
		return false;
	block->boards = boards;
	return true;
}

static bool find_small_block(struct berth_pod_search *search, uint32_t cnodes,
			     struct berth_block *block)
{
	const struct berth_block_record *record = berth_find_existing(search, cnodes);

	if (record)
		*block = record->entry.block;
	if (record || search->pod->layout != BERTH_DYNAMIC)
		return record;
	return find_boards(search, cnodes, false, block) || open_midplane(search, cnodes, block) ||
	       find_boards(search, cnodes, true, block);
}

static bool may_share(const struct berth_pod_search *search,
		      const struct berth_block_record *record)
{
	const struct berth_block_entry *entry = &record->entry;

	if (search->pod->layout != BERTH_DYNAMIC && !entry->configured)
		return false;
	if (!record->occupied)
		return berth_boards_open(search, record->first_cell, &entry->block);
	return !record->exclusive && !entry->closing &&
	       berth_may_use_midplane(search, record->first_cell) &&
	       !(search->scratch->error_boards[record->first_cell] &
		 berth_block_boards(&entry->block)) &&
	       !berth_block_table_too_faulty(search->table, &entry->block);
}

static bool find_shared(const struct berth_pod_search *search, uint32_t cnodes,
			struct berth_placement *placement)
{
	const struct berth_block_table *table = search->table;
	size_t fewest = SIZE_MAX;

	for (uint32_t i = 0; i < table->record_count && table->records[i]->cnodes <= BERTH_CNODES;
	     i++) {
		const struct berth_block_record *record = table->records[i];
		size_t free = record->cnodes - berth_bits_count(record->used.bits, BERTH_CNODES);

		if (free >= cnodes && free < fewest && may_share(search, record) &&
		    berth_find_box(search, &record->entry.block, &record->used, &placement->box)) {
			fewest = free;
			placement->block = record->entry.block;
		}
	}
	return fewest != SIZE_MAX;
}

bool berth_find_small(struct berth_pod_search *search, uint32_t cnodes,
		      struct berth_placement *placement)
{
	const struct berth_site *site = search->table->site;
	struct berth_block *block = &placement->block;

	if (!site->sub_blocks)
		return find_small_block(search, cnodes, block);
	if (find_shared(search, cnodes, placement))
		return true;
	if (search->pod->layout != BERTH_DYNAMIC)
		return false;

	bool found = open_midplane(search, BERTH_CNODES, block);

	for (uint32_t size = berth_cnodes_round_up(cnodes, site->smallest_block);
	     !found && size < BERTH_CNODES; size *= 2)
		found = find_boards(search, size, true, block);
	return found && berth_find_box(search, block, NULL, &placement->box);
}
