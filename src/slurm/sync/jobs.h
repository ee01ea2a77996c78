/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Follows a job from its start to its end. */
#ifndef BERTH_SLURM_JOBS_H
#define BERTH_SLURM_JOBS_H

#include "slurm/compat/release.h"

#include <berth/cluster.h>

/* Whether the index has the job. */
bool is_tracked(const job_record_t *job);
/* False if a suspension has freed its cores. */
bool holds_cores(const job_record_t *job);
/* Puts the job in the index, or replaces it there. Drops the index if memory is short. */
void track_job(job_record_t *job, bool with_cores);
/* Tracks a job that runs or is suspended, and charges its GRES once. Gives a Slurm code. */
int job_commit(job_record_t *job);
/* Undoes job_commit(), if that was done. */
void job_release(job_record_t *job);
/* Frees the job's cores for others, or takes them back. */
void job_set_suspended(job_record_t *job, bool suspended);
/* READY_NODE_STATE if the job runs and all its nodes are powered up, else 0. Needs no lock. */
int job_ready(const job_record_t *job);

#endif
