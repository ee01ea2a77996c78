/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The jobs of a live cluster, in libberth's terms. */
#ifndef BERTH_CLI_LIVE_JOBS_H
#define BERTH_CLI_LIVE_JOBS_H

#include "cli/live/live.h"

/* Adds those that hold resources to live->cluster, and fills in live->guessed. */
void live_add_jobs(struct live *live);

#endif
