/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * torus_table: the blocks that exist on a site, the jobs in them, and the faults.
 *
 * A placement changes nothing; berth_block_table_add() does that. Callers serialise all calls.
 */
#ifndef BERTH_TORUS_TABLE_H
#define BERTH_TORUS_TABLE_H

#include <berth/torus_site.h>

#ifdef __cplusplus
extern "C" {
#endif

struct berth_block_table;

enum berth_block_state {
	BERTH_BLOCK_FREE,
	BERTH_BLOCK_BOOTING,
	BERTH_BLOCK_READY,
};

/* A block that exists. */
struct berth_block_entry {
	struct berth_block block;
	enum berth_block_state state;
	uint32_t jobs;
	bool error, configured;
	bool closing; /* takes no new job, and is freed once empty */
	bool leaving; /* is removed once empty */
};

/* What a job asks of the table. */
struct berth_block_query {
	const struct berth_block_spec *spec;
	/* Nodes. A size above `wanted` is used only if `least` has to be rounded up to it. */
	uint32_t least, wanted, most;
	uint32_t cnodes;	  /* if from 1 to 511: the job is smaller than a midplane */
	const uint64_t *usable;	  /* nodes */
	const uint64_t *required; /* nodes, or NULL */
	bool ever;		  /* disregard all jobs and faults */
	bool any_wires;		  /* disregard who has them, and whether they are broken */
	const struct berth_block *planned; /* if set: its wires are spoken for */
	/* Whether a job counts as ended, and which cnodes others hold. Each may be NULL. */
	bool (*gone)(void *context, const void *key);
	void (*add_taken)(void *context, uint32_t node, struct berth_cnodes *taken);
	void *context;
};

/* The site must outlast the block table. NULL if memory is short. */
struct berth_block_table *berth_block_table_create(const struct berth_site *site);

/* Accepts NULL. */
void berth_block_table_destroy(struct berth_block_table *table);

/* Finds where the job would go. False, with *placement untouched, if there is no room. */
bool berth_block_table_place(struct berth_block_table *table, const struct berth_block_query *query,
			     struct berth_placement *placement);

/*
 * Whether the pod's jobs must be added. If not, a block is no more than its nodes. A caller who
 * leaves busy nodes out of `usable` then need not add the pod's jobs at all.
 */
bool berth_block_table_needs_jobs(const struct berth_block_table *table, uint32_t machine);

/*
 * Records a job, in place of any with the same key. Idle blocks in its way are freed
 * or destroyed, and its own starts booting or is ready. NULL if memory is short.
 */
const struct berth_block_entry *berth_block_table_add(struct berth_block_table *table, void *key,
						      const struct berth_placement *placement);

/* Forgets a job, if it is known. Its block may then be freed or removed. */
void berth_block_table_remove(struct berth_block_table *table, const void *key);

/* NULL if the job is unknown. Like an entry, it lasts until the table next changes. */
const struct berth_placement *berth_block_table_placement_of(const struct berth_block_table *table,
							     const void *key);

/* The entry of just this block; NULL if it does not exist. */
const struct berth_block_entry *berth_block_table_find(const struct berth_block_table *table,
						       const struct berth_block *block);

/* Smallest first, then by name. NULL past the last. */
const struct berth_block_entry *berth_block_table_entry(const struct berth_block_table *table,
							uint32_t index);

/* Whether two jobs cannot be there at once. */
bool berth_placements_clash(const struct berth_site *site, const struct berth_placement *a,
			    const struct berth_placement *b);

/* The percentage of a block's cnodes that have failed; at least 1 if any has. */
uint32_t berth_block_table_error_ratio(const struct berth_block_table *table,
				       const struct berth_block *block);

/* Whether so many have that it takes no new job while it has any. */
bool berth_block_table_too_faulty(const struct berth_block_table *table,
				  const struct berth_block *block);

/* The set of a pod's wires that are broken. */
const uint64_t *berth_block_table_broken(const struct berth_block_table *table, uint32_t machine);

/* One step of a job on midplanes. */
struct berth_cnode_step {
	bool whole; /* it has all that the job has; the rest is then unset */
	uint32_t cell;
	struct berth_cnode_box box;
	struct berth_point corner; /* counted in cnodes from the start of the job's block */
};

struct berth_step_query {
	const struct berth_placement *job;
	const struct berth_cnode_step *running;
	uint32_t running_count;
	uint32_t cnodes;
};

/* False if the step must wait, or is larger than the job. */
bool berth_block_table_place_step(struct berth_block_table *table,
				  const struct berth_step_query *query,
				  struct berth_cnode_step *step);

#ifdef __cplusplus
}
#endif

#endif
