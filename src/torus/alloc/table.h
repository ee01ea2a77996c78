/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The inside of a yard. */
#ifndef BERTH_TORUS_YARD_INSIDE_H
#define BERTH_TORUS_YARD_INSIDE_H

#include "torus/config/site.h"

#include <berth/torus_command.h>

struct berth_mooring {
	struct berth_dock dock;
	uint32_t cnodes; /* as if every cell were a midplane */
	uint32_t first_cell;
	/* As the present query sees it: */
	bool occupied, exclusive;
	struct berth_cnodes used; /* by sub-block jobs */
};

struct berth_stay {
	void *key;
	struct berth_mooring *entry;
	struct berth_placement placement;
};

/* Memory for any query, on any pod. */
struct berth_slate {
	uint64_t *cells, *wires;	 /* free of jobs and faults */
	uint64_t *usable, *required;	 /* cells */
	uint64_t *few_cells, *few_wires; /* free of some idle blocks too */
	uint64_t *open_cells;		 /* midplanes that would do for a small job */
	uint64_t *block_cells, *block_wires;
	uint16_t *busy_boards, *error_boards; /* for each midplane */
};

struct berth_yard {
	const struct berth_site *site;
	struct berth_mooring **docks; /* smallest first, then by name */
	uint32_t dock_count;
	struct berth_stay *stays;
	uint32_t stay_count;
	uint64_t **broken;	     /* wires, for each pod */
	struct berth_cnodes *failed; /* for each midplane */
	struct berth_slate slate;
};

/* One query, on one pod. */
struct berth_quest {
	struct berth_yard *yard;
	const struct berth_yard_query *query;
	const struct berth_pod *pod;
	uint32_t machine;
	const struct berth_slate *slate;
	struct berth_torus_query search;
};

static inline size_t berth_wire_bits(const struct berth_torus *torus)
{
	return (size_t)64 * torus->words * torus->grid.rank;
}

/* yard.c */
struct berth_mooring *berth_dock_find(const struct berth_yard *yard,
				      const struct berth_block *block);
/* Finds or makes one; NULL if memory is short. */
struct berth_mooring *berth_dock_get(struct berth_yard *yard, const struct berth_block *block);
void berth_dock_free(struct berth_yard *yard, struct berth_mooring *entry);
/* Frees or removes an empty block if that is due. True if it is gone. */
bool berth_dock_tidy(struct berth_yard *yard, struct berth_mooring *entry);
/* Whether a block may exist without a job or an error. */
bool berth_keeps_idle(const struct berth_site *site, uint32_t machine);

/* place.c */
bool berth_find_whole(const struct berth_quest *quest, struct berth_block *block);
/* The best idle block that exists, or NULL. `cnodes` is 0 for one of whole cells. */
const struct berth_mooring *berth_find_existing(const struct berth_quest *quest, uint32_t cnodes);

/* small.c */
bool berth_find_small(struct berth_quest *quest, uint32_t cnodes,
		      struct berth_placement *placement);
bool berth_boards_open(const struct berth_quest *quest, uint32_t cell,
		       const struct berth_block *block);

#endif
