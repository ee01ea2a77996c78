/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a log of jobs, in whichever format it is. */
#ifndef BERTH_CLI_TRY_JOB_LOG_H
#define BERTH_CLI_TRY_JOB_LOG_H

#include "cli/try/jobs.h"

#define MAX_LOG_JOBS 2000000

/* Takes the jobs that ran, and counts the others. Exits with the line and cause of any fault. */
void job_log_read(const char *path, struct jobs *jobs, struct texts *texts, struct tally *skipped);

#endif
