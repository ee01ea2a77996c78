/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes a trial ready, and frees it. */
#ifndef BERTH_CLI_WHY_PREPARE_H
#define BERTH_CLI_WHY_PREPARE_H

#include "cli/why/trial.h"

/* Given the fields before `owner`, and zeros, fills in the rest. It must not be moved afterwards.
 */
void trial_begin(struct job_trial *trial);

/* Frees its sets. */
void trial_end(struct job_trial *trial);

#endif
