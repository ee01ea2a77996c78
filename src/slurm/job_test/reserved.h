/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps a job off the cores and GRES that reservations deny it. */
#ifndef BERTH_SLURM_RESERVED_H
#define BERTH_SLURM_RESERVED_H

#include "slurm/job_test/call.h"
#include "slurm/sync/gres.h"
#include "slurm/sync/state.h"

/* What the last query's overlay reads. Starts out zeroed. */
struct reserved {
	bitstr_t *cores; /* of the whole cluster, end to end */
	bitstr_t **by_node;
	struct gres_entries forbidden, granted;
	BUFFER(uint64_t) nodes;			 /* on which anything is denied */
	BUFFER(uint64_t) node_cores, node_slots; /* of the node in hand */
};

/* Gives the query an overlay, if anything is denied. */
void read_reserved(struct reserved *reserved, const struct job_test *test,
		   struct berth_query *query);
/* Frees its buffers. */
void reserved_free(struct reserved *reserved);

#endif
