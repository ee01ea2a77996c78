/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The Standard Workload Format of the Parallel Workloads Archive. */
#ifndef BERTH_CLI_TRY_SWF_H
#define BERTH_CLI_TRY_SWF_H

#include "cli/try/jobs.h"
#include "cli/lines.h"

void swf_parse_job(struct job *job, char *text, struct place place);

#endif
