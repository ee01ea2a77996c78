/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records which blocks exist, and which job is in which. */
#include "torus/alloc/table.h"

static bool furnish(struct berth_yard *yard)
{
	const struct berth_site *site = yard->site;
	struct berth_slate *slate = &yard->slate;
	size_t midplanes = site->midplane ? site->pods->torus->cells : 1;
	size_t words = 0;

	yard->broken = calloc(site->pod_count, sizeof(uint64_t *));
	for (uint32_t i = 0; i < site->pod_count; i++) {
		const struct berth_torus *torus = site->pods[i].torus;

		if (!yard->broken || !(yard->broken[i] = berth_bits_create(berth_wire_bits(torus))))
			return false;
		words = torus->words > words ? torus->words : words;
	}
	yard->failed = calloc(midplanes, sizeof(*yard->failed));
	slate->busy_boards = calloc(2 * midplanes, sizeof(uint16_t));
	slate->cells = calloc((6 + 3 * BERTH_MAX_DIMS) * words + 1, sizeof(uint64_t));
	if (!yard->failed || !slate->busy_boards || !slate->cells)
		return false;
	slate->error_boards = slate->busy_boards + midplanes;
	slate->usable = slate->cells + words;
	slate->required = slate->usable + words;
	slate->few_cells = slate->required + words;
	slate->open_cells = slate->few_cells + words;
	slate->block_cells = slate->open_cells + words;
	slate->wires = slate->block_cells + words;
	slate->few_wires = slate->wires + BERTH_MAX_DIMS * words;
	slate->block_wires = slate->few_wires + BERTH_MAX_DIMS * words;
	return true;
}

static bool configure(struct berth_yard *yard)
{
	const struct berth_site *site = yard->site;

	for (const struct berth_pod *pod = site->pods; pod < site->pods + site->pod_count; pod++)
		for (uint32_t i = 0; i < pod->block_count; i++) {
			struct berth_mooring *entry = berth_dock_get(yard, &pod->blocks[i]);

			if (!entry)
				return false;
			entry->dock.configured = true;
		}
	return true;
}

struct berth_yard *berth_yard_create(const struct berth_site *site)
{
	struct berth_yard *yard = calloc(1, sizeof(*yard));

	if (!yard)
		return NULL;
	yard->site = site;
	if (furnish(yard) && configure(yard))
		return yard;
	berth_yard_destroy(yard);
	return NULL;
}

void berth_yard_destroy(struct berth_yard *yard)
{
	if (!yard)
		return;
	for (uint32_t i = 0; i < yard->dock_count; i++)
		free(yard->docks[i]);
	for (uint32_t i = 0; yard->broken && i < yard->site->pod_count; i++)
		free(yard->broken[i]);
	free(yard->docks);
	free(yard->stays);
	free(yard->broken);
	free(yard->failed);
	free(yard->slate.cells);
	free(yard->slate.busy_boards);
	free(yard);
}

bool berth_keeps_idle(const struct berth_site *site, uint32_t machine)
{
	return site->pods[machine].layout == BERTH_DYNAMIC &&
	       (site->midplane || site->boot_program);
}

bool berth_yard_needs_jobs(const struct berth_yard *yard, uint32_t machine)
{
	const struct berth_pod *pod = &yard->site->pods[machine];

	return pod->torus->wired || pod->layout != BERTH_DYNAMIC || yard->site->boot_program;
}

static bool sorts_before(const struct berth_mooring *a, const struct berth_mooring *b)
{
	if (a->cnodes != b->cnodes)
		return a->cnodes < b->cnodes;
	if (a->dock.block.machine != b->dock.block.machine)
		return a->dock.block.machine < b->dock.block.machine;
	if (a->first_cell != b->first_cell)
		return a->first_cell < b->first_cell;
	return a->dock.block.first_board < b->dock.block.first_board;
}

static struct berth_mooring mooring_for(const struct berth_yard *yard,
					const struct berth_block *block)
{
	const struct berth_torus *torus = berth_site_torus(yard->site, block);

	return (struct berth_mooring){
		.dock.block = *block,
		.cnodes = block->boards ? block->boards * BERTH_BOARD_CNODES
					: berth_block_size(torus, block) * BERTH_CNODES,
		.first_cell = berth_block_first_cell(torus, block),
	};
}

struct berth_mooring *berth_dock_find(const struct berth_yard *yard,
				      const struct berth_block *block)
{
	const struct berth_torus *torus = berth_site_torus(yard->site, block);
	struct berth_mooring key = mooring_for(yard, block);
	uint32_t low = 0;

	for (uint32_t high = yard->dock_count; low < high;) {
		uint32_t middle = low + (high - low) / 2;

		if (sorts_before(yard->docks[middle], &key))
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < yard->dock_count && !sorts_before(&key, yard->docks[low]); low++)
		if (berth_blocks_equal(torus, &yard->docks[low]->dock.block, block))
			return yard->docks[low];
	return NULL;
}

struct berth_mooring *berth_dock_get(struct berth_yard *yard, const struct berth_block *block)
{
	struct berth_mooring *entry = berth_dock_find(yard, block);

	if (entry)
		return entry;

	struct berth_mooring **docks =
		berth_with_room(yard->docks, yard->dock_count, sizeof(entry));

	if (!docks)
		return NULL;
	yard->docks = docks;
	entry = malloc(sizeof(*entry));
	if (!entry)
		return NULL;
	*entry = mooring_for(yard, block);

	uint32_t place = yard->dock_count++;

	for (; place && sorts_before(entry, docks[place - 1]); place--)
		docks[place] = docks[place - 1];
	docks[place] = entry;
	return entry;
}

/* Counts the failed cnodes of a block, and with `clear` forgets them. */
static uint32_t visit_failures(const struct berth_yard *yard, const struct berth_block *block,
			       bool clear)
{
	const struct berth_torus *torus = berth_site_torus(yard->site, block);
	struct berth_cnode_box box = berth_boards_box(block->first_board, block->boards);
	uint32_t count = 0;

	for (uint32_t cell = 0; yard->site->midplane && cell < torus->cells; cell++) {
		uint64_t *failed = yard->failed[cell].bits;

		if (!berth_bits_any(failed, BERTH_CNODES) || !berth_block_has(torus, block, cell))
			continue;

		struct berth_cnodes members = berth_cnode_box_members(&box);

		count += berth_bits_count_and(failed, members.bits, BERTH_CNODES);
		if (clear)
			berth_bits_and_not(failed, failed, members.bits, BERTH_CNODES);
	}
	return count;
}

uint32_t berth_yard_error_ratio(const struct berth_yard *yard, const struct berth_block *block)
{
	uint64_t failed = visit_failures(yard, block, false);
	uint64_t size = (uint64_t)__builtin_popcount(berth_block_boards(block)) *
			BERTH_BOARD_CNODES *
			berth_block_size(berth_site_torus(yard->site, block), block);

	return failed && 100 * failed < size ? 1 : 100 * failed / size;
}

bool berth_yard_too_faulty(const struct berth_yard *yard, const struct berth_block *block)
{
	uint32_t ratio = berth_yard_error_ratio(yard, block);

	return ratio && ratio >= yard->site->max_error_ratio;
}

void berth_dock_free(struct berth_yard *yard, struct berth_mooring *entry)
{
	entry->dock.state = BERTH_BLOCK_FREE;
	entry->dock.closing = false;
	visit_failures(yard, &entry->dock.block, true);
}

bool berth_dock_tidy(struct berth_yard *yard, struct berth_mooring *entry)
{
	const struct berth_dock *dock = &entry->dock;
	uint32_t place = 0;

	if (dock->jobs)
		return false;
	if (dock->closing)
		berth_dock_free(yard, entry);
	if (dock->configured ||
	    (!dock->leaving && (dock->error || berth_keeps_idle(yard->site, dock->block.machine))))
		return false;
	while (yard->docks[place] != entry)
		place++;
	memmove(&yard->docks[place], &yard->docks[place + 1],
		(--yard->dock_count - place) * sizeof(entry));
	free(entry);
	return true;
}

static void clear_the_way(struct berth_yard *yard, const struct berth_mooring *entry)
{
	const struct berth_torus *torus = berth_site_torus(yard->site, &entry->dock.block);

	for (uint32_t i = yard->dock_count; i--;) {
		struct berth_mooring *other = yard->docks[i];
		struct berth_dock *dock = &other->dock;

		if (other == entry || dock->jobs || dock->error ||
		    !berth_blocks_conflict(torus, &dock->block, &entry->dock.block))
			continue;
		dock->closing = dock->state != BERTH_BLOCK_FREE;
		dock->leaving = !dock->configured;
		berth_dock_tidy(yard, other);
	}
}

/* Fills the rest of a split midplane with the largest blocks that it has room for. */
static void add_buddies(struct berth_yard *yard, const struct berth_mooring *entry)
{
	struct berth_block buddy = entry->dock.block;
	uint32_t covered = 0;

	for (uint32_t i = 0; i < yard->dock_count; i++)
		if (yard->docks[i]->dock.block.boards &&
		    yard->docks[i]->first_cell == entry->first_cell)
			covered |= berth_block_boards(&yard->docks[i]->dock.block);
	for (buddy.boards = BERTH_BOARDS / 2;
	     buddy.boards * BERTH_BOARD_CNODES >= yard->site->smallest_block; buddy.boards /= 2)
		for (buddy.first_board = 0; buddy.first_board < BERTH_BOARDS;
		     buddy.first_board += buddy.boards)
			if (!(covered & berth_block_boards(&buddy)) && berth_dock_get(yard, &buddy))
				covered |= berth_block_boards(&buddy);
}

const struct berth_dock *berth_yard_add(struct berth_yard *yard, void *key,
					const struct berth_placement *placement)
{
	berth_yard_remove(yard, key);

	struct berth_stay *stays = berth_with_room(yard->stays, yard->stay_count, sizeof(*stays));

	if (!stays)
		return NULL;
	yard->stays = stays;

	struct berth_mooring *entry = berth_dock_get(yard, &placement->block);

	if (!entry)
		return NULL;
	stays[yard->stay_count++] = (struct berth_stay){ key, entry, *placement };
	if (!entry->dock.jobs++)
		clear_the_way(yard, entry);
	if (entry->dock.state == BERTH_BLOCK_FREE)
		entry->dock.state =
			yard->site->boot_program ? BERTH_BLOCK_BOOTING : BERTH_BLOCK_READY;
	if (placement->block.boards && yard->site->pods->layout == BERTH_DYNAMIC)
		add_buddies(yard, entry);
	return &entry->dock;
}

static struct berth_stay *stay_of(const struct berth_yard *yard, const void *key)
{
	for (uint32_t i = 0; i < yard->stay_count; i++)
		if (yard->stays[i].key == key)
			return &yard->stays[i];
	return NULL;
}

void berth_yard_remove(struct berth_yard *yard, const void *key)
{
	struct berth_stay *stay = stay_of(yard, key);

	if (!stay)
		return;

	struct berth_mooring *entry = stay->entry;

	*stay = yard->stays[--yard->stay_count];
	if (!--entry->dock.jobs)
		entry->dock.closing |= entry->dock.state == BERTH_BLOCK_BOOTING ||
				       berth_yard_too_faulty(yard, &entry->dock.block);
	berth_dock_tidy(yard, entry);
}

const struct berth_placement *berth_yard_placement_of(const struct berth_yard *yard,
						      const void *key)
{
	const struct berth_stay *stay = stay_of(yard, key);

	return stay ? &stay->placement : NULL;
}

const struct berth_dock *berth_yard_dock_of(const struct berth_yard *yard,
					    const struct berth_block *block)
{
	const struct berth_mooring *entry = berth_dock_find(yard, block);

	return entry ? &entry->dock : NULL;
}

const struct berth_dock *berth_yard_dock(const struct berth_yard *yard, uint32_t index)
{
	return index < yard->dock_count ? &yard->docks[index]->dock : NULL;
}

bool berth_placements_clash(const struct berth_site *site, const struct berth_placement *a,
			    const struct berth_placement *b)
{
	const struct berth_torus *torus = berth_site_torus(site, &a->block);

	if (!berth_cnode_box_size(&a->box) || !berth_cnode_box_size(&b->box) ||
	    !berth_blocks_equal(torus, &a->block, &b->block))
		return berth_blocks_conflict(torus, &a->block, &b->block);

	struct berth_cnodes one = berth_cnode_box_members(&a->box);
	struct berth_cnodes other = berth_cnode_box_members(&b->box);

	return berth_bits_overlap(one.bits, other.bits, BERTH_CNODES);
}

const uint64_t *berth_yard_broken(const struct berth_yard *yard, uint32_t machine)
{
	return yard->broken[machine];
}
