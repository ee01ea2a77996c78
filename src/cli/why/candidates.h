/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The nodes that a job may have. */
#ifndef BERTH_CLI_WHY_CANDIDATES_H
#define BERTH_CLI_WHY_CANDIDATES_H

#include "cli/why/trial.h"

/* Fills in which nodes are eligible, open or partly reserved, and why the others are out. */
void find_candidates(struct job_trial *trial);

/* Takes out those reserved for others if the job ran from `start`. Returns when the first such
 * reservation ends, or 0. */
time_t remove_reserved(const struct job_trial *trial, time_t start, uint64_t *nodes);

#endif
