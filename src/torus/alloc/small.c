/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Places a job that is smaller than a midplane: in a small block, or in a box of a shared one. */
#include "torus/alloc/table.h"

/* The cnodes of a midplane that someone unknown to the yard holds. */
static struct berth_cnodes taken_elsewhere(const struct berth_quest *quest, uint32_t cell)
{
	const struct berth_yard_query *query = quest->query;
	struct berth_cnodes taken = { 0 };

	if (query->add_taken && !query->ever)
		query->add_taken(query->context, quest->pod->nodes[cell], &taken);
	return taken;
}

static bool may_use(const struct berth_quest *quest, uint32_t cell)
{
	const uint64_t *required = quest->search.required;
	const struct berth_torus *torus = quest->pod->torus;

	if (!berth_bits_test(quest->slate->usable, cell) ||
	    (required &&
	     berth_bits_count(required, torus->cells) > berth_bits_test(required, cell)))
		return false;

	struct berth_block midplane = berth_block_at(torus, cell);

	return berth_block_suits(torus, &midplane, quest->search.wish);
}

static struct berth_cnodes cnodes_of(const struct berth_block *block)
{
	struct berth_cnode_box box = berth_boards_box(block->first_board, block->boards);

	return berth_cnode_box_members(&box);
}

/* The box that a sub-block job would get in a block, apart from the cnodes in `used`. */
static bool find_box(const struct berth_quest *quest, const struct berth_block *block,
		     const struct berth_cnodes *used, struct berth_cnode_box *box)
{
	const struct berth_yard *yard = quest->yard;
	uint32_t cell = berth_block_first_cell(quest->pod->torus, block);
	struct berth_cnodes free = cnodes_of(block);
	struct berth_cnodes taken = taken_elsewhere(quest, cell);

	berth_bits_and_not(free.bits, free.bits, taken.bits, BERTH_CNODES);
	if (used)
		berth_bits_and_not(free.bits, free.bits, used->bits, BERTH_CNODES);
	if (!quest->query->ever)
		berth_bits_and_not(free.bits, free.bits, yard->failed[cell].bits, BERTH_CNODES);
	return berth_cnodes_find(yard->site->midplane, &free, quest->query->cnodes, box);
}

bool berth_boards_open(const struct berth_quest *quest, uint32_t cell,
		       const struct berth_block *block)
{
	const struct berth_slate *slate = quest->slate;
	struct berth_cnode_box box;

	if ((slate->busy_boards[cell] | slate->error_boards[cell]) & berth_block_boards(block) ||
	    !may_use(quest, cell))
		return false;
	if (quest->yard->site->sub_blocks)
		return find_box(quest, block, NULL, &box);

	struct berth_cnodes taken = taken_elsewhere(quest, cell);
	struct berth_cnodes members = cnodes_of(block);

	return !berth_bits_overlap(taken.bits, members.bits, BERTH_CNODES);
}

/* The size of the idle block that would have to be split for this one; 0 if smaller ones merge. */
static uint32_t split_for(const struct berth_quest *quest, uint32_t cell,
			  const struct berth_block *block)
{
	const struct berth_yard *yard = quest->yard;
	uint32_t size = UINT32_MAX;

	for (uint32_t i = 0; i < yard->dock_count && yard->docks[i]->cnodes <= BERTH_CNODES; i++) {
		const struct berth_mooring *entry = yard->docks[i];

		if (entry->first_cell == cell &&
		    berth_block_boards(&entry->dock.block) & berth_block_boards(block))
			size = entry->cnodes > block->boards * BERTH_BOARD_CNODES ? entry->cnodes
										  : 0;
	}
	/* Boards that no block covers, beside some that are taken. */
	if (size == UINT32_MAX && !berth_bits_test(quest->slate->cells, cell))
		return BERTH_CNODES;
	return size;
}

/* The first run of boards that is open, by the least splitting; with `anywhere`, on any midplane.
 */
static bool find_boards(const struct berth_quest *quest, uint32_t cnodes, bool anywhere,
			struct berth_block *found)
{
	const struct berth_torus *torus = quest->pod->torus;
	uint64_t best = anywhere ? UINT64_MAX : UINT32_MAX;
	bool any = false;

	BERTH_FOR_EACH_BIT(cell, quest->slate->usable, torus->cells) {
		struct berth_block block = berth_block_at(torus, cell);

		block.boards = cnodes / BERTH_BOARD_CNODES;
		for (; best && block.first_board < BERTH_BOARDS;
		     block.first_board += block.boards) {
			if (quest->slate->busy_boards[cell] & berth_block_boards(&block))
				continue;

			uint32_t split = split_for(quest, cell, &block);

			if (split < best && berth_boards_open(quest, cell, &block)) {
				best = split;
				*found = block;
				any = true;
			}
		}
	}
	return any;
}

/* A whole midplane in which the given part, from board 0, is open. */
static bool open_midplane(struct berth_quest *quest, uint32_t cnodes, struct berth_block *block)
{
	const struct berth_torus *torus = quest->pod->torus;
	uint32_t boards = cnodes / BERTH_BOARD_CNODES % BERTH_BOARDS;
	struct berth_quest narrow = *quest;
	uint64_t *cells = quest->slate->open_cells;

	berth_bits_copy(cells, quest->slate->cells, torus->cells);
	BERTH_FOR_EACH_BIT(cell, cells, torus->cells) {
		*block = berth_block_at(torus, cell);
		block->boards = boards;
		if (!berth_boards_open(quest, cell, block))
			berth_bits_clear(cells, cell);
	}
	narrow.search.cells = cells;
	narrow.search.least = narrow.search.most = 1;
	if (!berth_find_whole(&narrow, block))
		return false;
	block->boards = boards;
	return true;
}

static bool find_small_block(struct berth_quest *quest, uint32_t cnodes, struct berth_block *block)
{
	const struct berth_mooring *entry = berth_find_existing(quest, cnodes);

	if (entry)
		*block = entry->dock.block;
	if (entry || quest->pod->layout != BERTH_DYNAMIC)
		return entry;
	return find_boards(quest, cnodes, false, block) || open_midplane(quest, cnodes, block) ||
	       find_boards(quest, cnodes, true, block);
}

static bool may_share(const struct berth_quest *quest, const struct berth_mooring *entry)
{
	const struct berth_dock *dock = &entry->dock;

	if (quest->pod->layout != BERTH_DYNAMIC && !dock->configured)
		return false;
	if (!entry->occupied)
		return berth_boards_open(quest, entry->first_cell, &dock->block);
	return !entry->exclusive && !dock->closing && may_use(quest, entry->first_cell) &&
	       !(quest->slate->error_boards[entry->first_cell] &
		 berth_block_boards(&dock->block)) &&
	       !berth_yard_too_faulty(quest->yard, &dock->block);
}

static bool find_shared(const struct berth_quest *quest, uint32_t cnodes,
			struct berth_placement *placement)
{
	const struct berth_yard *yard = quest->yard;
	size_t fewest = SIZE_MAX;

	for (uint32_t i = 0; i < yard->dock_count && yard->docks[i]->cnodes <= BERTH_CNODES; i++) {
		const struct berth_mooring *entry = yard->docks[i];
		size_t free = entry->cnodes - berth_bits_count(entry->used.bits, BERTH_CNODES);

		if (free >= cnodes && free < fewest && may_share(quest, entry) &&
		    find_box(quest, &entry->dock.block, &entry->used, &placement->box)) {
			fewest = free;
			placement->block = entry->dock.block;
		}
	}
	return fewest != SIZE_MAX;
}

bool berth_find_small(struct berth_quest *quest, uint32_t cnodes, struct berth_placement *placement)
{
	const struct berth_site *site = quest->yard->site;
	struct berth_block *block = &placement->block;

	if (!site->sub_blocks)
		return find_small_block(quest, cnodes, block);
	if (find_shared(quest, cnodes, placement))
		return true;
	if (quest->pod->layout != BERTH_DYNAMIC)
		return false;

	bool found = open_midplane(quest, BERTH_CNODES, block);

	for (uint32_t size = berth_cnodes_round_up(cnodes, site->smallest_block);
	     !found && size < BERTH_CNODES; size *= 2)
		found = find_boards(quest, size, true, block);
	return found && find_box(quest, block, NULL, &placement->box);
}
