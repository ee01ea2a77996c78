/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What other jobs hold of the nodes that stock has given a job. */
#ifndef BERTH_SLURM_SHADOW_NEIGHBOURS_H
#define BERTH_SLURM_SHADOW_NEIGHBOURS_H

#include "slurm/compat/release.h"

#include <berth/cluster.h>

/* The other jobs of one node, together. */
struct neighbours {
	uint64_t *slots;	   /* how much of each */
	uint64_t *partition_cores; /* on each socket, of the running ones in the job's partition */
	uint64_t *resumed_cores;   /* a bitmap, of those that run again after a suspension */
};

typedef bool share_test(const void *context, const struct berth_share *share,
			const struct neighbours *neighbours);

/* Whether `test` holds for any share of a job that has resources, but is not yet in the index. */
bool any_share_beside_neighbours(const job_record_t *job, share_test *test, const void *context);
/* How many of a share's cores lie on these sockets. */
size_t cores_on(const struct berth_share *share, uint32_t first_socket, uint32_t last_socket);

#endif
