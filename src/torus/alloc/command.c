/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Carries out commands. */
#include <berth/torus_command.h>

#include "core/out_of_memory.h"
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

static struct berth_block_record *find_named(const struct berth_block_table *table,
					     const struct berth_block *block)
{
	struct berth_block_record *record = berth_block_record_find(table, block);

	for (uint32_t i = 0; !record && i < table->record_count; i++)
		if (same_place(berth_site_torus(table->site, block), table->records[i]->entry.block,
			       block))
			record = table->records[i];
	return record;
}

static bool meets_another(const struct berth_block_table *table,
			  const struct berth_block_record *record)
{
	const struct berth_block *block = &record->entry.block;

	for (uint32_t i = 0; i < table->record_count; i++)
		if (table->records[i] != record &&
		    berth_blocks_conflict(berth_site_torus(table->site, block), block,
					  &table->records[i]->entry.block))
			return true;
	return false;
}

static void remove_blocks(struct berth_block_table *table, const struct berth_block_record *named)
{
	uint32_t cell = named->first_cell;
	bool small = named->entry.block.boards;

	for (uint32_t i = table->record_count; i--;) {
		struct berth_block_record *record = table->records[i];

		if (small ? !record->entry.block.boards || record->first_cell != cell
			  : record != named)
			continue;
		record->entry.closing = record->entry.leaving = true;
		record->entry.error = false;
		berth_block_record_clean_up(table, record);
		if (!small)
			return;
	}
}

static const char *change_block(struct berth_block_table *table,
				const struct berth_block_command *command)
{
	const struct berth_block *block = &command->place.block;
	struct berth_block_record *record = find_named(table, block);
	enum berth_verb verb = command->verb;

	if (verb == BERTH_COMMAND_REMOVE &&
	    table->site->pods[block->machine].layout != BERTH_DYNAMIC)
		return "only LayoutMode=DYNAMIC lets blocks be removed";
	if (!record && verb == BERTH_COMMAND_ERROR &&
	    !(record = berth_block_record_get(table, block)))
		return BERTH_OUT_OF_MEMORY;
	if (!record)
		return verb == BERTH_COMMAND_RESUME ||
				       berth_block_table_needs_jobs(table, block->machine)
			       ? NO_SUCH_BLOCK
			       : NULL;
	if (verb == BERTH_COMMAND_REMOVE) {
		remove_blocks(table, record);
		return NULL;
	}

	struct berth_block_entry *entry = &record->entry;

	entry->closing |= verb == BERTH_COMMAND_FREE || verb == BERTH_COMMAND_RECREATE;
	if (verb != BERTH_COMMAND_FREE)
		entry->error = verb == BERTH_COMMAND_ERROR;
	/* A block that was made only to carry an error may lie over others. */
	entry->leaving =
		!entry->error && !entry->jobs && !entry->configured && meets_another(table, record);
	berth_block_record_clean_up(table, record);
	return NULL;
}

static const char *restore_block(struct berth_block_table *table,
				 const struct berth_block_command *command)
{
	const struct berth_block *block = &command->place.block;
	struct berth_block_record *record = berth_keeps_idle(table->site, block->machine)
						    ? berth_block_record_get(table, block)
						    : berth_block_record_find(table, block);

	if (record && command->verb == BERTH_COMMAND_BOOTED)
		record->entry.state = BERTH_BLOCK_READY;
	return record ? NULL : NO_SUCH_BLOCK;
}

const char *berth_block_table_apply(struct berth_block_table *table,
				    const struct berth_block_command *command)
{
	const struct berth_block *block = &command->place.block;
	const struct berth_torus *torus = berth_site_torus(table->site, block);
	uint32_t cell = berth_block_first_cell(torus, block);

	switch (command->verb) {
	case BERTH_COMMAND_BREAK:
		berth_bits_set(table->broken[block->machine] + command->dim * torus->words, cell);
		return NULL;
	case BERTH_COMMAND_REPAIR:
		berth_bits_clear(table->broken[block->machine] + command->dim * torus->words, cell);
		return NULL;
	case BERTH_COMMAND_FAIL:
		berth_bits_or(table->failed[cell].bits, table->failed[cell].bits,
			      berth_cnode_box_members(&command->place.box).bits, BERTH_CNODES);
		return NULL;
	case BERTH_COMMAND_IDLE:
	case BERTH_COMMAND_BOOTED:
		return restore_block(table, command);
	default:
		return change_block(table, command);
	}
}

bool berth_block_command_ends_job(const struct berth_site *site,
				  const struct berth_block_command *command,
				  const struct berth_placement *job)
{
	const struct berth_block *block = &command->place.block;
	const struct berth_torus *torus = berth_site_torus(site, block);
	uint32_t cell = berth_block_first_cell(torus, block);

	if (job->block.machine != block->machine)
		return false;
	switch (command->verb) {
	case BERTH_COMMAND_ERROR:
		return berth_blocks_conflict(torus, block, &job->block) ||
		       (block->boards && berth_block_passes_through(torus, &job->block, cell));
	case BERTH_COMMAND_REMOVE:
		if (block->boards)
			return job->block.boards && berth_block_has(torus, &job->block, cell);
		return same_place(torus, *block, &job->block);
	case BERTH_COMMAND_FREE:
	case BERTH_COMMAND_RECREATE:
		return same_place(torus, *block, &job->block);
	case BERTH_COMMAND_BREAK:
		return berth_block_has_wire(torus, &job->block, cell, command->dim);
	default:
		return false;
	}
}
