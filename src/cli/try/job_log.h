/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a log of jobs, in whichever format it is. */
#ifndef BERTH_CLI_TRY_JOB_LOG_H
#define BERTH_CLI_TRY_JOB_LOG_H

#include "cli/try/jobs.h"

#define MAX_LOG_JOBS 200000

/* Checks the whole file, and keeps its first MAX_LOG_JOBS jobs that can be used. */
void job_log_read(const char *path, struct jobs *jobs, struct tally *skipped);

#endif
