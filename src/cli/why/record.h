/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job that is waiting. */
#ifndef BERTH_CLI_WHY_RECORD_H
#define BERTH_CLI_WHY_RECORD_H

#include "cli/why/submission.h"

/* Works out from its record what it was submitted with. */
void submission_from_record(struct submission *submission, const slurm_job_info_t *record);

/* Whether the record is that of a task, or stands for it among those that have not started. */
bool is_array_task(const slurm_job_info_t *job, uint32_t array, uint32_t task);

/* How many tasks of the job's array hold nodes. */
uint32_t running_tasks(const struct live *live, const slurm_job_info_t *job);

#endif
