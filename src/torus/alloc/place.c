/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Places a job: in a block that exists if there is one, else in new space, else over idle blocks.
 */
#include "torus/alloc/table.h"

static bool is_here(const struct berth_quest *quest, const struct berth_mooring *entry)
{
	return entry->dock.block.machine == quest->machine;
}

static bool in_error(const struct berth_quest *quest, const struct berth_mooring *entry)
{
	return entry->dock.error && !quest->query->ever;
}

static bool is_idle(const struct berth_quest *quest, const struct berth_mooring *entry)
{
	return is_here(quest, entry) && !entry->occupied && !in_error(quest, entry);
}

static void see_who_stays(struct berth_yard *yard, const struct berth_yard_query *query)
{
	for (uint32_t i = 0; i < yard->dock_count; i++) {
		yard->docks[i]->occupied = yard->docks[i]->exclusive = false;
		yard->docks[i]->used = (struct berth_cnodes){ 0 };
	}
	for (uint32_t i = 0; !query->ever && i < yard->stay_count; i++) {
		const struct berth_stay *stay = &yard->stays[i];
		struct berth_mooring *entry = stay->entry;

		if (query->gone && query->gone(query->context, stay->key))
			continue;
		entry->occupied = true;
		entry->exclusive |= !berth_cnode_box_size(&stay->placement.box);
		if (query->cnodes && !entry->exclusive) {
			struct berth_cnodes held = berth_cnode_box_members(&stay->placement.box);

			berth_bits_or(entry->used.bits, entry->used.bits, held.bits, BERTH_CNODES);
		}
	}
}

/* The slate's sets hold what is taken, until survey() turns them round. */
static void mark_obstacle(const struct berth_quest *quest, const struct berth_mooring *entry)
{
	const struct berth_slate *slate = quest->slate;
	const struct berth_torus *torus = quest->pod->torus;
	const struct berth_block *block = &entry->dock.block;
	uint16_t *boards = in_error(quest, entry) ? slate->error_boards : slate->busy_boards;

	berth_block_add_cells(torus, block, slate->cells);
	berth_block_add_wires(torus, block, slate->wires);
	if (!quest->yard->site->midplane)
		return;
	if (quest->query->cnodes) {
		berth_bits_clear_all(slate->block_cells, torus->cells);
		berth_block_add_cells(torus, block, slate->block_cells);
		BERTH_FOR_EACH_BIT(cell, slate->block_cells, torus->cells)
			boards[cell] |= berth_block_boards(block);
	}
	/* Wires run through a midplane's nodeboards. */
	for (uint32_t d = 0; block->boards && in_error(quest, entry) && d < torus->grid.rank; d++)
		berth_bits_set(slate->wires + d * torus->words, entry->first_cell);
}

static void invert(const struct berth_torus *torus, uint64_t *cells, uint64_t *wires)
{
	berth_bits_not(cells, cells, torus->cells);
	for (uint32_t d = 0; torus->wired && d < torus->grid.rank; d++)
		berth_bits_not(wires + d * torus->words, wires + d * torus->words, torus->cells);
}

/* Fills in the slate. False if the job requires nodes outside the pod. */
static bool survey(struct berth_quest *quest)
{
	const struct berth_yard *yard = quest->yard;
	const struct berth_yard_query *query = quest->query;
	const struct berth_slate *slate = quest->slate;
	const struct berth_torus *torus = quest->pod->torus;

	if (query->required) {
		berth_pod_cells(quest->pod, slate->required, query->required);
		quest->search.required = slate->required;
		if (berth_bits_count(slate->required, torus->cells) !=
		    berth_bits_count(query->required, yard->site->node_count))
			return false;
	}
	berth_pod_cells(quest->pod, slate->usable, query->usable);
	berth_bits_clear_all(slate->cells, torus->cells);
	if (query->ever)
		berth_bits_clear_all(slate->wires, berth_wire_bits(torus));
	else if (torus->wired)
		berth_bits_copy(slate->wires, yard->broken[quest->machine], berth_wire_bits(torus));
	if (yard->site->midplane)
		memset(slate->busy_boards, 0, sizeof(uint16_t) * 2 * torus->cells);
	for (uint32_t i = 0; i < yard->dock_count; i++)
		if (is_here(quest, yard->docks[i]) && !is_idle(quest, yard->docks[i]))
			mark_obstacle(quest, yard->docks[i]);
	if (query->planned && query->planned->machine == quest->machine)
		berth_block_add_wires(torus, query->planned, slate->wires);
	if (query->any_wires)
		berth_bits_clear_all(slate->wires, berth_wire_bits(torus));
	invert(torus, slate->cells, slate->wires);
	berth_bits_and(slate->cells, slate->cells, slate->usable, torus->cells);
	return true;
}

static bool is_open(const struct berth_quest *quest, const struct berth_block *block)
{
	const struct berth_slate *slate = quest->slate;
	const struct berth_torus *torus = quest->pod->torus;

	berth_bits_clear_all(slate->block_cells, torus->cells);
	berth_bits_clear_all(slate->block_wires, berth_wire_bits(torus));
	berth_block_add_cells(torus, block, slate->block_cells);
	berth_block_add_wires(torus, block, slate->block_wires);
	return berth_bits_subset(slate->block_cells, quest->search.cells, torus->cells) &&
	       berth_bits_subset(slate->block_wires, slate->wires, berth_wire_bits(torus)) &&
	       (!quest->search.required ||
		berth_bits_subset(quest->search.required, slate->block_cells, torus->cells));
}

static bool matches(const struct berth_quest *quest, const struct berth_mooring *entry,
		    uint32_t cnodes)
{
	const struct berth_block *block = &entry->dock.block;
	uint32_t size = entry->cnodes / BERTH_CNODES;

	if (!is_idle(quest, entry))
		return false;
	if (cnodes)
		return entry->cnodes == cnodes &&
		       berth_boards_open(quest, entry->first_cell, block);
	return size >= quest->search.least && size <= quest->search.most && !block->boards &&
	       berth_block_suits(quest->pod->torus, block, quest->search.wish) &&
	       is_open(quest, block);
}

/* 0 if it is booted, 1 if it can boot at once, and 2 if others must be freed first. */
static uint32_t trouble_of(const struct berth_quest *quest, const struct berth_mooring *entry)
{
	const struct berth_yard *yard = quest->yard;

	if (quest->pod->layout != BERTH_OVERLAP || entry->dock.state != BERTH_BLOCK_FREE)
		return 0;
	for (uint32_t i = 0; i < yard->dock_count; i++)
		if (yard->docks[i]->dock.state != BERTH_BLOCK_FREE &&
		    berth_blocks_conflict(quest->pod->torus, &yard->docks[i]->dock.block,
					  &entry->dock.block))
			return 2;
	return 1;
}

const struct berth_mooring *berth_find_existing(const struct berth_quest *quest, uint32_t cnodes)
{
	const struct berth_mooring *best = NULL;
	uint64_t best_cost = UINT64_MAX;
	bool keeps_idle = berth_keeps_idle(quest->yard->site, quest->machine);

	for (uint32_t i = 0; best_cost && i < quest->yard->dock_count; i++) {
		const struct berth_mooring *entry = quest->yard->docks[i];

		/* Other blocks end with their jobs. */
		if (!(keeps_idle || entry->dock.configured) || !matches(quest, entry, cnodes))
			continue;

		uint64_t cost = trouble_of(quest, entry);

		if (quest->search.largest_first)
			cost |= (uint64_t)(quest->search.most - entry->cnodes / BERTH_CNODES) << 2;
		if (cost < best_cost) {
			best_cost = cost;
			best = entry;
		}
	}
	return best;
}

/* Searches with the idle blocks from `first` on left standing. */
static bool find_sparing(const struct berth_quest *quest, uint32_t first, struct berth_block *block)
{
	const struct berth_slate *slate = quest->slate;
	struct berth_torus *torus = quest->pod->torus;
	struct berth_torus_query search = quest->search;

	berth_bits_clear_all(slate->few_cells, torus->cells);
	berth_bits_clear_all(slate->few_wires, berth_wire_bits(torus));
	for (uint32_t i = first; i < quest->yard->dock_count; i++) {
		const struct berth_mooring *entry = quest->yard->docks[i];

		if (is_idle(quest, entry)) {
			berth_block_add_cells(torus, &entry->dock.block, slate->few_cells);
			berth_block_add_wires(torus, &entry->dock.block, slate->few_wires);
		}
	}
	berth_bits_and_not(slate->few_cells, search.cells, slate->few_cells, torus->cells);
	berth_bits_and_not(slate->few_wires, search.wires, slate->few_wires,
			   berth_wire_bits(torus));
	search.cells = slate->few_cells;
	search.wires = slate->few_wires;
	return berth_torus_find(torus, &search, block);
}

static bool find_new(const struct berth_quest *quest, struct berth_block *block)
{
	uint32_t low = 0;
	uint32_t enough = quest->yard->dock_count;

	if (!berth_torus_find(quest->pod->torus, &quest->search, block))
		return false;
	if (quest->query->ever || !berth_keeps_idle(quest->yard->site, quest->machine))
		return true;
	/* Disregarding more idle blocks never hurts, so the fewest can be found by halving. */
	while (low < enough) {
		uint32_t middle = low + (enough - low) / 2;
		struct berth_block gentler;

		if (find_sparing(quest, middle, &gentler)) {
			*block = gentler;
			enough = middle;
		} else {
			low = middle + 1;
		}
	}
	return true;
}

bool berth_find_whole(const struct berth_quest *quest, struct berth_block *block)
{
	const struct berth_mooring *entry = berth_find_existing(quest, 0);

	if (entry)
		*block = entry->dock.block;
	else if (quest->pod->layout != BERTH_DYNAMIC || !find_new(quest, block))
		return false;
	block->machine = quest->machine;
	return true;
}

static uint32_t largest_size(const struct berth_site *site, const struct berth_yard_query *query)
{
	struct berth_wish any_shape = *query->wish;

	any_shape.geometry.rank = 0;

	uint32_t rounded = berth_site_next_size(site, &any_shape, query->least);
	uint32_t size = rounded > query->wanted ? rounded : query->wanted;

	return size < query->most ? size : query->most;
}

bool berth_yard_place(struct berth_yard *yard, const struct berth_yard_query *query,
		      struct berth_placement *placement)
{
	const struct berth_site *site = yard->site;
	uint32_t cnodes =
		site->midplane && query->cnodes ? berth_site_round_cnodes(site, query->cnodes) : 0;
	struct berth_quest quest = {
		.yard = yard,
		.query = query,
		.slate = &yard->slate,
		.search = {
			.wish = query->wish,
			.least = query->least,
			.most = query->wanted < query->most ? largest_size(site, query) : query->most,
			.largest_first = !site->midplane,
			.cells = yard->slate.cells,
			.wires = yard->slate.wires,
		},
	};
	bool found = false;

	see_who_stays(yard, query);
	/* A later pod is used only if it has a larger block for the job. */
	for (; quest.machine < site->pod_count && quest.search.least <= quest.search.most;
	     quest.machine++) {
		struct berth_placement place = { 0 };

		quest.pod = &site->pods[quest.machine];
		if (!survey(&quest) ||
		    !(cnodes && cnodes < BERTH_CNODES ? berth_find_small(&quest, cnodes, &place)
						      : berth_find_whole(&quest, &place.block)))
			continue;
		*placement = place;
		quest.search.least = berth_block_size(quest.pod->torus, &place.block) + 1;
		found = true;
	}
	return found;
}
