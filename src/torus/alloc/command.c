/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Carries out orders. */
#include "torus/alloc/table.h"

#define NO_SUCH_BLOCK "there is no such block"

/* An operator need not spell out the connections. */
static bool same_place(const struct berth_torus *torus, struct berth_block a,
		       const struct berth_block *b)
{
	for (uint32_t d = 0; d < torus->grid.rank; d++)
		a.spans[d].mesh = b->spans[d].mesh;
	return berth_blocks_equal(torus, &a, b);
}

static struct berth_mooring *find_meant(const struct berth_yard *yard,
					const struct berth_block *block)
{
	struct berth_mooring *entry = berth_dock_find(yard, block);

	for (uint32_t i = 0; !entry && i < yard->dock_count; i++)
		if (same_place(berth_site_torus(yard->site, block), yard->docks[i]->dock.block,
			       block))
			entry = yard->docks[i];
	return entry;
}

static bool meets_another(const struct berth_yard *yard, const struct berth_mooring *entry)
{
	const struct berth_block *block = &entry->dock.block;

	for (uint32_t i = 0; i < yard->dock_count; i++)
		if (yard->docks[i] != entry &&
		    berth_blocks_conflict(berth_site_torus(yard->site, block), block,
					  &yard->docks[i]->dock.block))
			return true;
	return false;
}

static void remove_docks(struct berth_yard *yard, const struct berth_mooring *named)
{
	uint32_t cell = named->first_cell;
	bool small = named->dock.block.boards;

	for (uint32_t i = yard->dock_count; i--;) {
		struct berth_mooring *entry = yard->docks[i];

		if (small ? !entry->dock.block.boards || entry->first_cell != cell : entry != named)
			continue;
		entry->dock.closing = entry->dock.leaving = true;
		entry->dock.error = false;
		berth_dock_tidy(yard, entry);
		if (!small)
			return;
	}
}

static const char *change_dock(struct berth_yard *yard, const struct berth_order *order)
{
	const struct berth_block *block = &order->place.block;
	struct berth_mooring *entry = find_meant(yard, block);
	enum berth_verb verb = order->verb;

	if (verb == BERTH_ORDER_REMOVE && yard->site->pods[block->machine].layout != BERTH_DYNAMIC)
		return "only LayoutMode=DYNAMIC lets blocks be removed";
	if (!entry && verb == BERTH_ORDER_ERROR && !(entry = berth_dock_get(yard, block)))
		return BERTH_OUT_OF_MEMORY;
	if (!entry)
		return verb == BERTH_ORDER_RESUME || berth_yard_needs_jobs(yard, block->machine)
			       ? NO_SUCH_BLOCK
			       : NULL;
	if (verb == BERTH_ORDER_REMOVE) {
		remove_docks(yard, entry);
		return NULL;
	}

	struct berth_dock *dock = &entry->dock;

	dock->closing |= verb == BERTH_ORDER_FREE || verb == BERTH_ORDER_RECREATE;
	if (verb != BERTH_ORDER_FREE)
		dock->error = verb == BERTH_ORDER_ERROR;
	/* A block that was made only to carry an error may lie over others. */
	dock->leaving =
		!dock->error && !dock->jobs && !dock->configured && meets_another(yard, entry);
	berth_dock_tidy(yard, entry);
	return NULL;
}

static const char *bring_back(struct berth_yard *yard, const struct berth_order *order)
{
	const struct berth_block *block = &order->place.block;
	struct berth_mooring *entry = berth_keeps_idle(yard->site, block->machine)
					      ? berth_dock_get(yard, block)
					      : berth_dock_find(yard, block);

	if (entry && order->verb == BERTH_ORDER_BOOTED)
		entry->dock.state = BERTH_BLOCK_READY;
	return entry ? NULL : NO_SUCH_BLOCK;
}

const char *berth_yard_obey(struct berth_yard *yard, const struct berth_order *order)
{
	const struct berth_block *block = &order->place.block;
	const struct berth_torus *torus = berth_site_torus(yard->site, block);
	uint32_t cell = berth_block_first_cell(torus, block);

	switch (order->verb) {
	case BERTH_ORDER_BREAK:
		berth_bits_set(yard->broken[block->machine] + order->dim * torus->words, cell);
		return NULL;
	case BERTH_ORDER_REPAIR:
		berth_bits_clear(yard->broken[block->machine] + order->dim * torus->words, cell);
		return NULL;
	case BERTH_ORDER_FAIL:
		berth_bits_or(yard->failed[cell].bits, yard->failed[cell].bits,
			      berth_cnode_box_members(&order->place.box).bits, BERTH_CNODES);
		return NULL;
	case BERTH_ORDER_IDLE:
	case BERTH_ORDER_BOOTED:
		return bring_back(yard, order);
	default:
		return change_dock(yard, order);
	}
}

bool berth_order_ends(const struct berth_site *site, const struct berth_order *order,
		      const struct berth_placement *job)
{
	const struct berth_block *block = &order->place.block;
	const struct berth_torus *torus = berth_site_torus(site, block);
	uint32_t cell = berth_block_first_cell(torus, block);

	if (job->block.machine != block->machine)
		return false;
	switch (order->verb) {
	case BERTH_ORDER_ERROR:
		return berth_blocks_conflict(torus, block, &job->block) ||
		       (block->boards && berth_block_passes_through(torus, &job->block, cell));
	case BERTH_ORDER_REMOVE:
		if (block->boards)
			return job->block.boards && berth_block_has(torus, &job->block, cell);
		return same_place(torus, *block, &job->block);
	case BERTH_ORDER_FREE:
	case BERTH_ORDER_RECREATE:
		return same_place(torus, *block, &job->block);
	case BERTH_ORDER_BREAK:
		return berth_block_has_wire(torus, &job->block, cell, order->dim);
	default:
		return false;
	}
}
