/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/measure.h"

#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/support.h"
#include "cli/try/client.h"

#define HUNG_SECONDS 300

static struct statistics next_statistics(double deadline)
{
	if (seconds_now() > deadline)
		errx(EXIT_FAILURE, "the scheduler has not finished in %d seconds", HUNG_SECONDS);
	usleep(100000);
	return client_statistics();
}

bool measure_schedulers(struct figures *figures, char *partition, size_t queued_jobs)
{
	double deadline = seconds_now() + HUNG_SECONDS;
	struct statistics now = { 0 };
	uint32_t idle_passes = 0;

	client_power_up_nodes();
	client_reset_statistics();
	client_open_partition(partition);

	while (now.jobs_started == 0 && now.backfill_cycles == 0) {
		idle_passes = now.passes;
		now = next_statistics(deadline);
	}
	if (now.backfill_cycles > 0 || now.backfilled_jobs > 0)
		return false;

	/* With nothing left waiting, no cycle will ever be counted. */
	while (now.backfill_cycles == 0 &&
	       (now.jobs_started - now.backfilled_jobs < queued_jobs || now.passes == idle_passes))
		now = next_statistics(deadline);
	now = next_statistics(deadline); /* the counters move before the times do */

	*figures = (struct figures){
		.jobs_started = now.jobs_started - now.backfilled_jobs,
		.start_seconds = now.longest_pass_seconds,
		.has_backfill = now.backfill_cycles > 0,
		.backfilled_jobs = now.backfilled_jobs,
		.backfill_depth = now.backfill_depth,
		.backfill_seconds = now.backfill_seconds,
	};
	return true;
}
