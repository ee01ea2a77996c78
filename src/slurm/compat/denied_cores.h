/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cores that reservations deny a job, from either of Slurm's forms into a core_array. */
#ifndef BERTH_SLURM_COMPAT_DENIED_CORES_H
#define BERTH_SLURM_COMPAT_DENIED_CORES_H

#include "slurm/compat/release.h"

#include <berth/core_array.h>

/* At most one is set. */
struct denied_cores {
	bitstr_t *flat;	    /* of the whole cluster, end to end */
	bitstr_t **by_node; /* a bitmap or NULL for each node */
};

/* Whether Slurm has passed any. */
static inline bool has_denied_cores(struct denied_cores denied)
{
	return denied.flat || denied.by_node;
}

/* Adds to a set of `count` nodes those on which cores may be denied. */
void mark_denied_nodes(uint64_t *nodes, uint32_t count, struct denied_cores denied);
/* Overwrites one node's set with the cores that are denied there. */
void copy_denied_cores(struct berth_core_array *array, uint32_t node, struct denied_cores denied);

#endif
