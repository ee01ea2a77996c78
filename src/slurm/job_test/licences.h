/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds out whether a job's licences are free, or which jobs must go before they are. */
#ifndef BERTH_SLURM_LICENCES_H
#define BERTH_SLURM_LICENCES_H

#include "slurm/job_test/call.h"
#include "slurm/sync/state.h"

/* Starts out zeroed. */
struct licences {
	BUFFER(void *) victims; /* preempted for their licences; the last query points to it */
};

/* False if they cannot be had. May add victims or a delay to the query; *last ends that delay. */
bool await_licences(struct licences *kept, const struct job_test *test, struct berth_query *query,
		    job_record_t **last);
/* Frees its buffer. */
void licences_free(struct licences *kept);

#endif
