/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What other jobs hold of the nodes that stock has given a job. */
#ifndef BERTH_SLURM_SHADOW_NEIGHBOURS_H
#define BERTH_SLURM_SHADOW_NEIGHBOURS_H

#include "slurm/shadow/difference.h"

#include <berth/cluster.h>

/* What some of the other jobs of one node hold, together. */
struct neighbours {
	uint64_t *slots;	/* how much of each */
	uint64_t *socket_cores; /* how many on each socket */
	uint64_t *cores;	/* a bitmap */
};

struct neighbour_test {
	/* Which other jobs count; NULL for all. */
	bool (*counts)(const job_record_t *job, job_record_t *other);
	bool (*holds)(const struct difference *difference, const struct berth_share *share,
		      const struct neighbours *neighbours);
};

/* Whether the test holds for any of stock's shares. False unless stock starts the job. */
bool holds_on_any_node(const struct difference *difference, struct neighbour_test test);
/* How many of a share's cores lie on these sockets. */
size_t cores_on(const struct berth_share *share, uint32_t first_socket, uint32_t last_socket);

#endif
