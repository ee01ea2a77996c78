/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks decisions against Slurm's own records. */
#ifndef BERTH_SLURM_AUDIT_H
#define BERTH_SLURM_AUDIT_H

#include "slurm/job_test/call.h"
#include "slurm/sync/request.h"
#include "slurm/sync/state.h"

/* Starts out zeroed. */
struct audit {
	/* Slurm's count of a node's jobs can itself go wrong. This is by how much it has. */
	BUFFER(int32_t) miscounts;
	uint32_t generation;			/* of the index that `miscounts` is for */
	time_t sampled, counted, reload_failed; /* when each last happened */
};

/* What is wrong with a decision to start the job, in words for the log; or NULL. */
const char *audit_start(struct audit *audit, const struct job_test *test,
			const struct job_request *asked, const struct berth_query *query,
			const struct berth_decision *decision);
/* Likewise for a decision that a job must wait. */
const char *audit_wait(struct audit *audit, time_t now);
/* Logs the fault and reloads the index. False if a reload has not helped: `again`, or lately. */
bool audit_reload(struct audit *audit, const struct job_test *test, const char *fault, bool again);
/* Frees its buffer. */
void audit_free(struct audit *audit);

#endif
