/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the torus plugin adds to the adapter's calls. */
#ifndef BERTH_SLURM_TORUS_HOOKS_H
#define BERTH_SLURM_TORUS_HOOKS_H

#include <berth/decide.h>

#include "slurm/job_test/call.h"
#include "slurm/sync/request.h"

/* Reads the files. A mistake is fatal at a first start; later the last good settings stay. */
void torus_configure(void);

/* Empties the block table of jobs, since all are about to be committed again. */
void torus_index_emptied(void);

/* Ends the thread, and frees the state. */
void torus_free(void);

/* Has `inner` answer, with the wires of the foremost waiting job kept for it. */
int torus_job_test(struct job_test *test, int (*inner)(struct job_test *test));

/* Before a decision: fits the request and the query to the torus. False refuses them. */
bool torus_adjust_query(const struct job_test *test, struct job_request *asked,
			struct berth_query *query);

/* After one that succeeded: fits the allocation to the block, and notes that. */
void torus_adjust_decision(const struct job_test *test, struct berth_decision *decision);

/* Likewise before the choice of a reservation's nodes, where that does not come as a job. */
bool torus_adjust_reservation(const resv_desc_msg_t *asked, struct berth_request *request,
			      struct berth_query *query);

/* Records the block of a job that starts, or was running already. */
void torus_job_commit(job_record_t *job);

/* Takes a job out of its block. */
void torus_job_end(job_record_t *job);

/* Moves a new step to a box. */
void torus_step_start(step_record_t *step);

#endif
