/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Stands in for the jobs that there was no time for, so that backfill still has a queue. */
#ifndef BERTH_CLI_TRY_FILLER_H
#define BERTH_CLI_TRY_FILLER_H

#include "cli/try/jobs.h"
#include "cli/try/partition.h"

struct filler {
	size_t jobs;
	size_t nodes;
};

/* If the jobs would all fit at once, puts a few wide ones before them to take the spare nodes. */
struct filler add_filler(struct jobs *jobs, const struct partition *partition);

#endif
