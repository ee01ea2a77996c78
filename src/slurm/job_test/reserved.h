/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps a job off the cores and GRES that reservations deny it. */
#ifndef BERTH_SLURM_RESERVED_H
#define BERTH_SLURM_RESERVED_H

#include "slurm/job_test/call.h"
#include "slurm/sync/gres.h"
#include "slurm/sync/state.h"

/* What the last query's overlay reads. Starts out zeroed. */
struct reserved {
	BUFFER(uint64_t) nodes;		/* the candidates on which anything is denied */
	BUFFER(uint64_t) with_cores;	/* those on which cores are */
	struct berth_core_array *cores; /* up to date on the latter only */
	uint32_t generation;		/* of the index that `cores` was made for */
	struct gres_entries forbidden, granted;
	BUFFER(uint64_t) node_slots; /* what one of those lists holds on one node */
};

/* Gives the query an overlay, if anything is denied on its candidates. False if memory is short. */
bool read_reserved(struct reserved *reserved, const struct job_test *test,
		   struct berth_query *query);
/* Frees its buffers. */
void reserved_free(struct reserved *reserved);

#endif
