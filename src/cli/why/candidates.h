/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The nodes that a job may have. */
#ifndef BERTH_CLI_WHY_CANDIDATES_H
#define BERTH_CLI_WHY_CANDIDATES_H

#include "cli/why/trial.h"

/* Fills in which nodes are eligible, open or partly reserved, and why the others are out. */
void find_candidates(struct job_trial *trial);

#endif
