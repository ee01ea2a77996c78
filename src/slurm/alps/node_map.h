/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's nodes as ALPS sees them. Used under Slurm's node write lock. */
#ifndef BERTH_SLURM_ALPS_NODE_MAP_H
#define BERTH_SLURM_ALPS_NODE_MAP_H

#include <berth/basil_mirror.h>

#include "slurm/compat/release.h"

struct alps_node {
	uint32_t nid;
	bool has_nid;
	enum berth_basil_condition condition;
	bool differs, lacks_gpus; /* compared with slurm.conf */
	int64_t unusable_since;
	enum berth_mirror_hold hold;
	int64_t held_since;
	bool set_down, set_completing; /* by Berth */
	bool overdue;		       /* its hold has been logged as an error */
};

struct node_map {
	struct alps_node *nodes; /* by Slurm's index */
	uint32_t count;
	uint32_t *ranked; /* the indexes in ALPS's order */
	uint32_t ranked_count;
	bitstr_t *unusable, *releasing;
	struct berth_mirror_counts seen;
	size_t unlisted; /* batch nodes that slurm.conf lacks */
};

/* Follows a change of Slurm's nodes. What is known of those that remain is kept. */
void node_map_reset(struct node_map *map);

/* Follows the mirror, which must be locked. Cheap if nothing has changed. */
void node_map_refresh(struct node_map *map, const struct berth_mirror *mirror, int64_t now);

/* Leaves it empty. */
void node_map_free(struct node_map *map);

#endif
