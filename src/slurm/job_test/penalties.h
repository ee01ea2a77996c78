/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Says which nodes Slurm would rather not use for a job, beyond their weight. */
#ifndef BERTH_SLURM_PENALTIES_H
#define BERTH_SLURM_PENALTIES_H

#include "slurm/job_test/call.h"
#include "slurm/sync/state.h"

/* Sets of nodes, to which the last query points. Starts out zeroed. */
struct penalties {
	BUFFER(uint64_t) needs_boot, outside_reservation, heavier; /* read from sched_weight */
	BUFFER(uint64_t) delayed;
	BUFFER(uint64_t) rebooting;
	uint32_t generation; /* of the index, when `rebooting` was read */
	time_t time;	     /* likewise */
};

/* Adds the penalties that apply to the query, whose candidates must be set. */
void read_penalties(struct penalties *kept, const struct job_test *test, struct berth_query *query);
/* Frees its buffers. */
void penalties_free(struct penalties *kept);

#endif
