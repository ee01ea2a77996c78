/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The priority that a job has, or would be given. */
#ifndef BERTH_CLI_WHY_PRIORITY_H
#define BERTH_CLI_WHY_PRIORITY_H

#include "cli/why/scheduler.h"
#include "cli/why/trial.h"

/* The two differ where a factor cannot be known. */
struct priority {
	uint32_t least, most;
};

/* Follows priority/basic or priority/multifactor, unless the job has been submitted. */
struct priority priority_of(const struct job_trial *trial, const struct scheduler *scheduler);

/* That of a waiting job in one of its partitions. Before 24.05 Slurm shows only one for all. */
uint32_t priority_in(const slurm_job_info_t *job, const partition_info_t *partition);

#endif
