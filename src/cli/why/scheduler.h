/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How the site's scheduler is set up, and what it has seen. */
#ifndef BERTH_CLI_WHY_SCHEDULER_H
#define BERTH_CLI_WHY_SCHEDULER_H

#include "cli/live/accounts.h"

/* The limits on how many jobs backfill tests. */
enum depth {
	DEPTH_ALL,
	DEPTH_USER,
	DEPTH_PARTITION,
	DEPTH_USER_IN_PARTITION,
	DEPTH_ASSOCIATION,
	DEPTHS,
};

/* Times are in seconds, and a limit of 0 is none. */
struct scheduler {
	bool backfills;
	uint32_t interval, resolution, window;
	uint32_t depths[DEPTHS];
	uint32_t table_size; /* how many moments backfill's plans may have */
	uint32_t plans_in_partition, plans_for_array;
	uint32_t least_age, least_priority; /* of a job that others must make way for */
	bool plans_licences;

	time_t last_backfill;  /* when the last cycle that is over began; 0 if one is under way */
	uint32_t last_depth;   /* how many jobs that cycle tested */
	bool tests_all;	       /* it had tests to spare, even for the jobs that have come since */
	time_t last_change;    /* when a job in sight last started or ended */
	uint32_t queue_length; /* at the last cycle, hidden jobs included */

	uint32_t basic_priority;       /* that priority/basic would give the next job */
	int64_t least_site, most_site; /* the site factors of the jobs in sight */
};

/* Asks the controller. */
struct scheduler read_scheduler(const struct live *live);

/* Whether backfill has been through the queue since the job joined it and anything changed. */
bool backfill_has_seen(const struct scheduler *scheduler, const slurm_job_info_t *job);

#endif
