/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records which blocks exist, and which job is in which. */
#include "torus/alloc/table.h"

#include <stdlib.h>
#include <string.h>

#include "core/array.h"
#include "torus/geometry/grid.h"

/* The sets in struct berth_table_scratch. */
#define CELL_SETS 6
#define WIRE_SETS 3

static bool allocate_sets(struct berth_block_table *table)
{
	const struct berth_site *site = table->site;
	struct berth_table_scratch *scratch = &table->scratch;
	size_t midplanes = site->midplane ? site->pods->torus->cells : 1;
	size_t words = 0;

	table->broken = calloc(site->pod_count, sizeof(uint64_t *));
	for (uint32_t i = 0; i < site->pod_count; i++) {
		const struct berth_torus *torus = site->pods[i].torus;

		if (!table->broken ||
		    !(table->broken[i] = berth_bits_create(berth_wire_bits(torus))))
			return false;
		words = torus->words > words ? torus->words : words;
	}
	table->failed = calloc(midplanes, sizeof(*table->failed));
	scratch->busy_boards = calloc(2 * midplanes, sizeof(uint16_t));
	scratch->cells =
		calloc((CELL_SETS + WIRE_SETS * BERTH_MAX_DIMS) * words + 1, sizeof(uint64_t));
	if (!table->failed || !scratch->busy_boards || !scratch->cells)
		return false;
	scratch->error_boards = scratch->busy_boards + midplanes;
	scratch->usable = scratch->cells + words;
	scratch->required = scratch->usable + words;
	scratch->spare_cells = scratch->required + words;
	scratch->open_cells = scratch->spare_cells + words;
	scratch->block_cells = scratch->open_cells + words;
	scratch->wires = scratch->block_cells + words;
	scratch->spare_wires = scratch->wires + BERTH_MAX_DIMS * words;
	scratch->block_wires = scratch->spare_wires + BERTH_MAX_DIMS * words;
	return true;
}

static bool configure(struct berth_block_table *table)
{
	const struct berth_site *site = table->site;

	for (const struct berth_pod *pod = site->pods; pod < site->pods + site->pod_count; pod++)
		for (uint32_t i = 0; i < pod->block_count; i++) {
			struct berth_block_record *record =
				berth_block_record_get(table, &pod->blocks[i]);

			if (!record)
				return false;
			record->entry.configured = true;
		}
	return true;
}

struct berth_block_table *berth_block_table_create(const struct berth_site *site)
{
	struct berth_block_table *table = calloc(1, sizeof(*table));

	if (!table)
		return NULL;
	table->site = site;
	if (allocate_sets(table) && configure(table))
		return table;
	berth_block_table_destroy(table);
	return NULL;
}

void berth_block_table_destroy(struct berth_block_table *table)
{
	if (!table)
		return;
	for (uint32_t i = 0; i < table->record_count; i++)
		free(table->records[i]);
	for (uint32_t i = 0; table->broken && i < table->site->pod_count; i++)
		free(table->broken[i]);
	free(table->records);
	free(table->jobs);
	free(table->broken);
	free(table->failed);
	free(table->scratch.cells);
	free(table->scratch.busy_boards);
	free(table);
}

bool berth_keeps_idle(const struct berth_site *site, uint32_t machine)
{
	return site->pods[machine].layout == BERTH_DYNAMIC &&
	       (site->midplane || site->boot_program);
}

bool berth_block_table_needs_jobs(const struct berth_block_table *table, uint32_t machine)
{
	const struct berth_pod *pod = &table->site->pods[machine];

	return pod->torus->wired || pod->layout != BERTH_DYNAMIC || table->site->boot_program;
}

static bool sorts_before(const struct berth_block_record *a, const struct berth_block_record *b)
{
	if (a->cnodes != b->cnodes)
		return a->cnodes < b->cnodes;
	if (a->entry.block.machine != b->entry.block.machine)
		return a->entry.block.machine < b->entry.block.machine;
	if (a->first_cell != b->first_cell)
		return a->first_cell < b->first_cell;
	return a->entry.block.first_board < b->entry.block.first_board;
}

static struct berth_block_record record_for(const struct berth_block_table *table,
					    const struct berth_block *block)
{
	const struct berth_torus *torus = berth_site_torus(table->site, block);

	return (struct berth_block_record){
		.entry.block = *block,
		.cnodes = block->boards ? block->boards * BERTH_BOARD_CNODES
					: berth_block_size(torus, block) * BERTH_CNODES,
		.first_cell = berth_block_first_cell(torus, block),
	};
}

struct berth_block_record *berth_block_record_find(const struct berth_block_table *table,
						   const struct berth_block *block)
{
	const struct berth_torus *torus = berth_site_torus(table->site, block);
	struct berth_block_record key = record_for(table, block);
	uint32_t low = 0;

	for (uint32_t high = table->record_count; low < high;) {
		uint32_t middle = low + (high - low) / 2;

		if (sorts_before(table->records[middle], &key))
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < table->record_count && !sorts_before(&key, table->records[low]); low++)
		if (berth_blocks_equal(torus, &table->records[low]->entry.block, block))
			return table->records[low];
	return NULL;
}

struct berth_block_record *berth_block_record_get(struct berth_block_table *table,
						  const struct berth_block *block)
{
	struct berth_block_record *record = berth_block_record_find(table, block);

	if (record)
		return record;

	struct berth_block_record **records = berth_array_grow(
		table->records, table->record_count, table->record_count + 1, sizeof(record));

	if (!records)
		return NULL;
	table->records = records;
	record = malloc(sizeof(*record));
	if (!record)
		return NULL;
	*record = record_for(table, block);

	uint32_t place = table->record_count++;

	for (; place && sorts_before(record, records[place - 1]); place--)
		records[place] = records[place - 1];
	records[place] = record;
	return record;
}

/* Counts the failed cnodes of a block, and with `clear` forgets them. */
static uint32_t visit_failures(const struct berth_block_table *table,
			       const struct berth_block *block, bool clear)
{
	const struct berth_torus *torus = berth_site_torus(table->site, block);
	struct berth_cnode_box box = berth_boards_box(block->first_board, block->boards);
	uint32_t count = 0;

	for (uint32_t cell = 0; table->site->midplane && cell < torus->cells; cell++) {
		uint64_t *failed = table->failed[cell].bits;

		if (!berth_bits_any(failed, BERTH_CNODES) || !berth_block_has(torus, block, cell))
			continue;

		struct berth_cnodes members = berth_cnode_box_members(&box);

		count += berth_bits_count_and(failed, members.bits, BERTH_CNODES);
		if (clear)
			berth_bits_and_not(failed, failed, members.bits, BERTH_CNODES);
	}
	return count;
}

uint32_t berth_block_table_error_ratio(const struct berth_block_table *table,
				       const struct berth_block *block)
{
	uint64_t failed = visit_failures(table, block, false);
	uint64_t size = (uint64_t)__builtin_popcount(berth_block_boards(block)) *
			BERTH_BOARD_CNODES *
			berth_block_size(berth_site_torus(table->site, block), block);

	return failed && 100 * failed < size ? 1 : 100 * failed / size;
}

bool berth_block_table_too_faulty(const struct berth_block_table *table,
				  const struct berth_block *block)
{
	uint32_t ratio = berth_block_table_error_ratio(table, block);

	return ratio && ratio >= table->site->max_error_ratio;
}

void berth_block_record_reset(struct berth_block_table *table, struct berth_block_record *record)
{
	record->entry.state = BERTH_BLOCK_FREE;
	record->entry.closing = false;
	visit_failures(table, &record->entry.block, true);
}

bool berth_block_record_clean_up(struct berth_block_table *table, struct berth_block_record *record)
{
	const struct berth_block_entry *entry = &record->entry;
	uint32_t place = 0;

	if (entry->jobs)
		return false;
	if (entry->closing)
		berth_block_record_reset(table, record);
	if (entry->configured ||
	    (!entry->leaving &&
	     (entry->error || berth_keeps_idle(table->site, entry->block.machine))))
		return false;
	while (table->records[place] != record)
		place++;
	memmove(&table->records[place], &table->records[place + 1],
		(--table->record_count - place) * sizeof(record));
	free(record);
	return true;
}

static void free_conflicting(struct berth_block_table *table,
			     const struct berth_block_record *record)
{
	const struct berth_torus *torus = berth_site_torus(table->site, &record->entry.block);

	for (uint32_t i = table->record_count; i--;) {
		struct berth_block_record *other = table->records[i];
		struct berth_block_entry *entry = &other->entry;

		if (other == record || entry->jobs || entry->error ||
		    !berth_blocks_conflict(torus, &entry->block, &record->entry.block))
			continue;
		entry->closing = entry->state != BERTH_BLOCK_FREE;
		entry->leaving = !entry->configured;
		berth_block_record_clean_up(table, other);
	}
}

/* Fills the rest of a split midplane with the largest blocks that it has room for. */
static void fill_midplane(struct berth_block_table *table, const struct berth_block_record *record)
{
	struct berth_block filler = record->entry.block;
	uint32_t covered = 0;

	for (uint32_t i = 0; i < table->record_count; i++)
		if (table->records[i]->entry.block.boards &&
		    table->records[i]->first_cell == record->first_cell)
			covered |= berth_block_boards(&table->records[i]->entry.block);
	for (filler.boards = BERTH_BOARDS / 2;
	     filler.boards * BERTH_BOARD_CNODES >= table->site->smallest_block; filler.boards /= 2)
		for (filler.first_board = 0; filler.first_board < BERTH_BOARDS;
		     filler.first_board += filler.boards)
			if (!(covered & berth_block_boards(&filler)) &&
			    berth_block_record_get(table, &filler))
				covered |= berth_block_boards(&filler);
}

const struct berth_block_entry *berth_block_table_add(struct berth_block_table *table, void *key,
						      const struct berth_placement *placement)
{
	berth_block_table_remove(table, key);

	struct berth_placed_job *jobs = berth_array_grow(table->jobs, table->job_count,
							 table->job_count + 1, sizeof(*jobs));

	if (!jobs)
		return NULL;
	table->jobs = jobs;

	struct berth_block_record *record = berth_block_record_get(table, &placement->block);

	if (!record)
		return NULL;
	jobs[table->job_count++] = (struct berth_placed_job){ key, record, *placement };
	if (!record->entry.jobs++)
		free_conflicting(table, record);
	if (record->entry.state == BERTH_BLOCK_FREE)
		record->entry.state =
			table->site->boot_program ? BERTH_BLOCK_BOOTING : BERTH_BLOCK_READY;
	if (placement->block.boards && table->site->pods->layout == BERTH_DYNAMIC)
		fill_midplane(table, record);
	return &record->entry;
}

static struct berth_placed_job *job_of(const struct berth_block_table *table, const void *key)
{
	for (uint32_t i = 0; i < table->job_count; i++)
		if (table->jobs[i].key == key)
			return &table->jobs[i];
	return NULL;
}

void berth_block_table_remove(struct berth_block_table *table, const void *key)
{
	struct berth_placed_job *job = job_of(table, key);

	if (!job)
		return;

	struct berth_block_record *record = job->record;

	*job = table->jobs[--table->job_count];
	if (!--record->entry.jobs)
		record->entry.closing |= record->entry.state == BERTH_BLOCK_BOOTING ||
					 berth_block_table_too_faulty(table, &record->entry.block);
	berth_block_record_clean_up(table, record);
}

const struct berth_placement *berth_block_table_placement_of(const struct berth_block_table *table,
							     const void *key)
{
	const struct berth_placed_job *job = job_of(table, key);

	return job ? &job->placement : NULL;
}

const struct berth_block_entry *berth_block_table_find(const struct berth_block_table *table,
						       const struct berth_block *block)
{
	const struct berth_block_record *record = berth_block_record_find(table, block);

	return record ? &record->entry : NULL;
}

const struct berth_block_entry *berth_block_table_entry(const struct berth_block_table *table,
							uint32_t index)
{
	return index < table->record_count ? &table->records[index]->entry : NULL;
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

const uint64_t *berth_block_table_broken(const struct berth_block_table *table, uint32_t machine)
{
	return table->broken[machine];
}
