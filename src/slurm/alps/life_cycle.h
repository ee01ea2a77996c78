/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells the mirror what jobs do, and brings its results to them. */
#ifndef BERTH_SLURM_ALPS_LIFE_CYCLE_H
#define BERTH_SLURM_ALPS_LIFE_CYCLE_H

#include "slurm/alps/shared.h"
#include "slurm/compat/release.h"

/* Asks for a reservation, and holds the job back until it has one. Returns Slurm's code. */
int begin_run(struct alps *alps, job_record_t *job);

/* Takes up a job that a restarted controller finds, if it is running. */
void recover_run(struct alps *alps, job_record_t *job);

/* Whether the job is still held back. */
bool awaits_reservation(const job_record_t *job);

/* Has its reservation released. */
void finish_run(struct alps *alps, job_record_t *job);

/* Has it switched out or in. Returns Slurm's code. */
int suspend_run(struct alps *alps, job_record_t *job, bool suspended);

/* Has a signal passed to its applications. */
void signal_run(struct alps *alps, job_record_t *job, int signal);

/* Starts, requeues or ends the jobs that ALPS has answered for. */
void alps_deliver_results(struct alps *alps);

/* Shows in their records why jobs that have nodes wait for ALPS. */
void alps_deliver_delays(struct alps *alps);

/* Ends runs that Slurm has dropped silently, and shows waits. True if it should look again soon. */
bool alps_review_runs(struct alps *alps);

#endif
