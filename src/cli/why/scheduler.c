/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/scheduler.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* priority/basic counts down from here. */
#define FIRST_BASIC_PRIORITY 0xffff0000

static uint32_t parameter(const struct live *live, const char *key, uint32_t standard)
{
	return parameter_in(live->conf->sched_params, key, standard);
}

static void read_jobs(struct scheduler *scheduler, const struct live *live)
{
	uint32_t newest = 0, unseen = 0;

	for (uint32_t i = 0; i < live->jobs->record_count; i++) {
		const slurm_job_info_t *job = &live->jobs->job_array[i];
		uint32_t state = base_state(job);
		int64_t site = job->site_factor ? (int64_t)job->site_factor - NICE_OFFSET : 0;

		if (state != JOB_PENDING)
			scheduler->last_change =
				MAX(scheduler->last_change,
				    state > JOB_SUSPENDED ? job->end_time : job->start_time);
		if (state > JOB_SUSPENDED)
			continue;
		unseen += state == JOB_PENDING && job->submit_time >= scheduler->last_backfill;
		scheduler->least_site = MIN(scheduler->least_site, site);
		scheduler->most_site = MAX(scheduler->most_site, site);
		if (JOB_ID(job) > newest && job->priority > INT32_MAX) {
			newest = JOB_ID(job);
			scheduler->basic_priority =
				job->priority + (job->nice - NICE_OFFSET) - site;
		}
	}
	scheduler->tests_all = scheduler->last_backfill &&
			       scheduler->last_depth + unseen < scheduler->depths[DEPTH_ALL];
}

/* A cycle may have run since the jobs were read, so its time is taken from their own message. */
static void read_statistics(struct scheduler *scheduler, const struct live *live)
{
	stats_info_request_msg_t request = { .command_id = STAT_COMMAND_GET };
	stats_info_response_msg_t *statistics = NULL;

	if (slurm_get_statistics(&statistics, &request) != SLURM_SUCCESS || !statistics) {
		scheduler->queue_length = UINT32_MAX;
		return;
	}
	scheduler->last_backfill = statistics->bf_active ? 0 : live->jobs->last_backfill;
	scheduler->last_depth = statistics->bf_active ? 0 : statistics->bf_last_depth_try;
	scheduler->queue_length = statistics->schedule_queue_len;
}

struct scheduler read_scheduler(const struct live *live)
{
	uint32_t interval = parameter(live, "bf_interval=", 30);
	uint32_t depth = parameter(live, "bf_max_job_test=", 500);
	struct scheduler scheduler = {
		.backfills = live_backfills(live),
		.interval = interval,
		.resolution = MAX(parameter(live, "bf_resolution=", 60), 1),
		.window = 60 * parameter(live, "bf_window=", 24 * 60),
		.depths = {
			[DEPTH_ALL] = depth,
			[DEPTH_USER] = parameter(live, "bf_max_job_user=", 0),
			[DEPTH_PARTITION] = parameter(live, "bf_max_job_part=", 0),
			[DEPTH_USER_IN_PARTITION] = parameter(live, "bf_max_job_user_part=", 0),
			[DEPTH_ASSOCIATION] = parameter(live, "bf_max_job_assoc=", 0),
		},
		.table_size = parameter(live, "bf_node_space_size=", depth),
		.plans_in_partition = parameter(live, "bf_job_part_count_reserve=", 0),
		.plans_for_array = MAX(parameter(live, "bf_max_job_array_resv=", 20), 1),
		.least_age = parameter(live, "bf_min_age_reserve=", 0),
		.least_priority = parameter(live, "bf_min_prio_reserve=", 0),
		.plans_licences = has_word(live->conf->sched_params, "bf_licenses"),
		.basic_priority = FIRST_BASIC_PRIORITY,
	};

	/* Slurm drops the limit for each user in favour of that for each association. */
	if (scheduler.depths[DEPTH_ASSOCIATION])
		scheduler.depths[DEPTH_USER] = 0;
	read_statistics(&scheduler, live);
	read_jobs(&scheduler, live);
	return scheduler;
}

bool backfill_has_seen(const struct scheduler *scheduler, const slurm_job_info_t *job)
{
	return scheduler->last_backfill >
	       MAX(scheduler->last_change, MAX(job->submit_time, job->eligible_time));
}
