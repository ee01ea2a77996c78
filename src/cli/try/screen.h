/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Picks the jobs for the comparison: those that both plugins accept. */
#ifndef BERTH_CLI_TRY_SCREEN_H
#define BERTH_CLI_TRY_SCREEN_H

#include "cli/try/jobs.h"
#include "cli/try/partition.h"

struct screening {
	const struct partition *partition;
	size_t most_jobs;
	double most_seconds;
	struct tally *rejected; /* gets each job that is removed */
};

/* Offers each distinct request to the running controller once, and removes the jobs that it
 * refuses or that lie beyond the limits. Returns the first error logged for a refusal, or NULL;
 * the caller frees it. */
char *screen_jobs(struct jobs *jobs, const struct screening *screening);

#endif
