/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Watches one pass of the main scheduler, and the backfill cycle after it. */
#ifndef BERTH_CLI_TRY_MEASURE_H
#define BERTH_CLI_TRY_MEASURE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct figures {
	uint32_t jobs_started; /* by the main scheduler */
	double start_seconds;
	bool has_backfill; /* false if no job was left waiting */
	uint32_t backfilled_jobs;
	uint32_t backfill_depth;
	double backfill_seconds;
};

/* Opens the partition in which all the jobs wait, so that one pass meets the whole queue.
 * Returns false if backfill may have got to the jobs first. */
bool measure_schedulers(struct figures *figures, char *partition, size_t queued_jobs);

#endif
