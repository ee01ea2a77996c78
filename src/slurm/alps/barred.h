/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Pending jobs that ALPS keeps from starting on any node. Used under Slurm's job write lock. */
#ifndef BERTH_SLURM_ALPS_BARRED_H
#define BERTH_SLURM_ALPS_BARRED_H

#include "slurm/alps/shared.h"
#include "slurm/compat/release.h"

/* Why no job at all can start, for xfree(); else NULL. It needs only the mutex. */
char *alps_cause_of_silence(const struct alps *alps, int64_t now);

/* Ends every node's Comment with that cause, under the node write lock. NULL takes it away. */
void alps_note_silence(const char *cause);

/* Whether it is such a job. Its SystemComment then says why. */
bool alps_bars_job(struct alps *alps, job_record_t *job);

/* Brings those comments up to date, since Slurm may not test the jobs again for long. */
void alps_review_barred_jobs(struct alps *alps);

#endif
