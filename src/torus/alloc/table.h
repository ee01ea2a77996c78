/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The inside of a block table. */
#ifndef BERTH_TORUS_TABLE_INSIDE_H
#define BERTH_TORUS_TABLE_INSIDE_H

#include "torus/config/site.h"

#include <berth/torus_command.h>

struct berth_block_record {
	struct berth_block_entry entry;
	uint32_t cnodes; /* as if every cell were a midplane */
	uint32_t first_cell;
	/* As the present query sees it: */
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
	uint64_t *cells, *wires;	     /* free of jobs and faults */
	uint64_t *usable, *required;	     /* cells */
	uint64_t *spare_cells, *spare_wires; /* free of some idle blocks too */
	uint64_t *open_cells;		     /* midplanes that would do for a small job */
	uint64_t *block_cells, *block_wires;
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

/* One query, on one pod. */
struct berth_pod_search {
	struct berth_block_table *table;
	const struct berth_block_query *query;
	const struct berth_pod *pod;
	uint32_t machine;
	const struct berth_table_scratch *scratch;
	struct berth_torus_query torus_query;
};

static inline size_t berth_wire_bits(const struct berth_torus *torus)
{
	return (size_t)64 * torus->words * torus->grid.rank;
}

/* block table.c */
struct berth_block_record *berth_block_record_find(const struct berth_block_table *table,
						   const struct berth_block *block);
/* Finds or makes one; NULL if memory is short. */
struct berth_block_record *berth_block_record_get(struct berth_block_table *table,
						  const struct berth_block *block);
void berth_block_record_reset(struct berth_block_table *table, struct berth_block_record *record);
/* Frees or removes an empty block if that is due. True if it is gone. */
bool berth_block_record_clean_up(struct berth_block_table *table,
				 struct berth_block_record *record);
/* Whether a block may exist without a job or an error. */
bool berth_keeps_idle(const struct berth_site *site, uint32_t machine);

/* place.c */
bool berth_find_whole(const struct berth_pod_search *search, struct berth_block *block);
/* The best idle block that exists, or NULL. `cnodes` is 0 for one of whole cells. */
const struct berth_block_record *berth_find_existing(const struct berth_pod_search *search,
						     uint32_t cnodes);

/* small.c */
bool berth_find_small(struct berth_pod_search *search, uint32_t cnodes,
		      struct berth_placement *placement);
bool berth_boards_open(const struct berth_pod_search *search, uint32_t cell,
		       const struct berth_block *block);

#endif
