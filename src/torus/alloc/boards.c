/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells which nodeboards and cnodes of a midplane a job may have. */
#include "torus/alloc/boards.h"

/* The cnodes of a midplane that are held by something that the table does not know. */
static struct berth_cnodes taken_elsewhere(const struct berth_pod_search *search, uint32_t cell)
{
	const struct berth_block_query *query = search->query;
	struct berth_cnodes taken = { 0 };

	if (query->add_taken && !query->ever)
		query->add_taken(query->context, search->pod->nodes[cell], &taken);
	return taken;
}

bool berth_may_use_midplane(const struct berth_pod_search *search, uint32_t cell)
{
	const uint64_t *required = search->torus_query.required;
	const struct berth_torus *torus = search->pod->torus;

	if (!berth_bits_test(search->scratch->usable, cell) ||
	    (required &&
	     berth_bits_count(required, torus->cells) > berth_bits_test(required, cell)))
		return false;

	struct berth_block midplane = berth_block_at(torus, cell);

	return berth_block_suits(torus, &midplane, search->torus_query.spec);
}

static struct berth_cnodes cnodes_of(const struct berth_block *block)
{
	struct berth_cnode_box box = berth_boards_box(block->first_board, block->boards);

	return berth_cnode_box_members(&box);
}

bool berth_find_box(const struct berth_pod_search *search, const struct berth_block *block,
		    const struct berth_cnodes *used, struct berth_cnode_box *box)
{
	const struct berth_block_table *table = search->table;
	uint32_t cell = berth_block_first_cell(search->pod->torus, block);
	struct berth_cnodes free = cnodes_of(block);
	struct berth_cnodes taken = taken_elsewhere(search, cell);

	berth_bits_and_not(free.bits, free.bits, taken.bits, BERTH_CNODES);
	if (used)
		berth_bits_and_not(free.bits, free.bits, used->bits, BERTH_CNODES);
	if (!search->query->ever)
		berth_bits_and_not(free.bits, free.bits, table->failed[cell].bits, BERTH_CNODES);
	return berth_cnodes_find(table->site->midplane, &free, search->query->cnodes, box);
}

bool berth_boards_open(const struct berth_pod_search *search, uint32_t cell,
		       const struct berth_block *block)
{
	const struct berth_table_scratch *scratch = search->scratch;
	struct berth_cnode_box box;

	if ((scratch->busy_boards[cell] | scratch->error_boards[cell]) &
		    berth_block_boards(block) ||
	    !berth_may_use_midplane(search, cell))
		return false;
	if (search->table->site->sub_blocks)
		return berth_find_box(search, block, NULL, &box);

	struct berth_cnodes taken = taken_elsewhere(search, cell);
	struct berth_cnodes members = cnodes_of(block);

	return !berth_bits_overlap(taken.bits, members.bits, BERTH_CNODES);
}
