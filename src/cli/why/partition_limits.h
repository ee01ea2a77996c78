/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A partition's limits, which lie outside node selection. */
#ifndef BERTH_CLI_WHY_PARTITION_LIMITS_H
#define BERTH_CLI_WHY_PARTITION_LIMITS_H

#include "cli/why/trial.h"

/* The limit that the job breaks, as a sentence that the caller frees; or NULL. */
char *broken_limit(const struct job_trial *trial);

#endif
