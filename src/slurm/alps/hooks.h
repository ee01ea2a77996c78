/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the ALPS plugin adds to the adapter's calls. An int is one of Slurm's codes. */
#ifndef BERTH_SLURM_ALPS_HOOKS_H
#define BERTH_SLURM_ALPS_HOOKS_H

#include "slurm/job_test/call.h"

/* Reads the settings, and makes a mirror unless the controller keeps its jobs. */
void alps_before_node_init(void);

/* Takes up the jobs that were running, and starts the threads. */
void alps_after_reconfigure(void);

/* Ends the threads, and frees the state. */
void alps_shut_down(void);

/* Puts the test to `inner`, with whole nodes and only those that ALPS has free. */
int alps_job_test(struct job_test *test, int (*inner)(struct job_test *test));

/* Asks for a reservation, and holds the job back until it has one. */
int alps_job_begin(job_record_t *job);

/* Whether the job is still held back. */
bool alps_job_waits(const job_record_t *job);

/* Has its reservation released. */
void alps_job_end(job_record_t *job);

/* Has it switched out or in. */
int alps_job_suspend(job_record_t *job, bool suspended);

/* Has a signal passed to its applications. */
void alps_job_signal(job_record_t *job, int signal);

#endif
