/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a line of a log says about a job. Each function exits at a fault, and may change `text`. */
#ifndef BERTH_CLI_TRY_LOG_FORMATS_H
#define BERTH_CLI_TRY_LOG_FORMATS_H

#include "cli/try/jobs.h"
#include "cli/try/sacct_table.h"

enum entry {
	JOB_THAT_RAN,
	JOB_THAT_NEVER_RAN,
	NOT_A_JOB, /* a step, or the header again */
};

/* The Standard Workload Format of the Parallel Workloads Archive. */
enum entry swf_parse_job(struct job *job, char *text, struct place place);

/* The output of sacct, with any columns in any order. */
enum entry sacct_parse_job(struct job *job, struct texts *texts, const struct sacct_table *table,
			   char *text, struct place place);

#endif
