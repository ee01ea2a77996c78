/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The inside of a block table. */
#ifndef BERTH_TORUS_ALLOC_TABLE_H
#define BERTH_TORUS_ALLOC_TABLE_H

#include <berth/torus_table.h>

/* A block's entry, with what the table derives from it. */
struct berth_block_record {
	struct berth_block_entry entry;
	uint32_t cnodes; /* as if every cell were a midplane */
	uint32_t first_cell;
	/* As the current query sees it: it has a job; it has one that takes all of it. */
	bool occupied, exclusive;
	struct berth_cnodes used; /* by sub-block jobs */
};

struct berth_placed_job {
	void *key;
	struct berth_block_record *record;
	struct berth_placement placement;
};

/* Memory for any query, on any pod. */
struct berth_table_scratch {
	uint64_t *cells, *wires;     /* free of jobs and faults */
	uint64_t *usable, *required; /* cells */
	uint64_t *spare_cells,
		*spare_wires; /* free, and in none of the idle blocks that are spared */
	uint64_t *open_cells; /* midplanes that would do for a small job */
	uint64_t *block_cells, *block_wires;  /* of the one block that is being looked at */
	uint16_t *busy_boards, *error_boards; /* for each midplane */
};

struct berth_block_table {
	const struct berth_site *site;
	struct berth_block_record **records; /* smallest first, then by name */
	uint32_t record_count;
	struct berth_placed_job *jobs;
	uint32_t job_count;
	uint64_t **broken;	     /* wires, for each pod */
	struct berth_cnodes *failed; /* for each midplane */
	struct berth_table_scratch scratch;
};

/* The record of just this block, or NULL. */
struct berth_block_record *berth_block_record_find(const struct berth_block_table *table,
						   const struct berth_block *block);
/* Finds or makes one; NULL if memory is short. */
struct berth_block_record *berth_block_record_get(struct berth_block_table *table,
						  const struct berth_block *block);

/* Makes the block free, so that it must boot again, and forgets its failed cnodes. */
void berth_block_record_reset(struct berth_block_table *table, struct berth_block_record *record);
/* Frees or removes an empty block if that is due. True if it is gone. */
bool berth_block_record_clean_up(struct berth_block_table *table,
				 struct berth_block_record *record);
/* Whether a block may exist without a job or an error. */
bool berth_keeps_idle(const struct berth_site *site, uint32_t machine);

#endif
