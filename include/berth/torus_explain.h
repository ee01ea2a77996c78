/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * torus_explain: why a job has no block.
 */
#ifndef BERTH_TORUS_EXPLAIN_H
#define BERTH_TORUS_EXPLAIN_H

#include <berth/torus_table.h>

#ifdef __cplusplus
extern "C" {
#endif

enum berth_holdup {
	BERTH_HOLDUP_NONE,
	BERTH_HOLDUP_NEVER, /* not even on an empty machine */
	BERTH_HOLDUP_NAMED, /* a node that it requires is not free */
	BERTH_HOLDUP_ROOM,  /* too little is free */
	BERTH_HOLDUP_SHAPE, /* enough is free, but forms no such block */
	BERTH_HOLDUP_WIRE,  /* a block's nodes are free, but not its wires */
};

struct berth_hindrance {
	enum berth_holdup holdup;
	uint32_t free;		      /* nodes, or cnodes for a job smaller than a midplane */
	struct berth_placement place; /* that it can have, or could have with the wires */
	void *holder;		      /* a job that has one of those wires; NULL if a fault does */
};

/* `allowed` is the nodes that the job could have if all were free and sound. */
struct berth_hindrance berth_block_table_explain(struct berth_block_table *table,
						 const struct berth_block_query *query,
						 const uint64_t *allowed);

#define BERTH_REFUSAL_TEXT 512

/* Says why no block has this spec and this many nodes, and what would do instead. */
void berth_site_refusal(char text[BERTH_REFUSAL_TEXT], const struct berth_site *site,
			const struct berth_block_spec *spec, uint32_t nodes);

#ifdef __cplusplus
}
#endif

#endif
