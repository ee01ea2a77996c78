/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job that is not yet submitted. */
#ifndef BERTH_CLI_WHY_OPTIONS_H
#define BERTH_CLI_WHY_OPTIONS_H

#include "cli/why/submission.h"

/* Reads sbatch's arguments, its environment, and the #SBATCH lines of a script if one is named. */
void submission_from_options(struct submission *submission, int argc, char **argv);

#endif
