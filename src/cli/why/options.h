/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job that is not yet submitted. */
#ifndef BERTH_CLI_WHY_OPTIONS_H
#define BERTH_CLI_WHY_OPTIONS_H

#include "cli/why/submission.h"

/*
 * Reads sbatch's arguments, its environment, and the #SBATCH lines of a script if one is named.
 * There is one submission for each part of a heterogeneous job. The caller frees the array.
 */
struct submission *submissions_from_options(int argc, char **argv, size_t *count);

/* Sets the job's total of CPUs from its other counts, as sbatch does. */
void count_cpus(job_desc_msg_t *job);

#endif
