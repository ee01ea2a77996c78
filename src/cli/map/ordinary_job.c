/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/map/ordinary_job.h"

#include <stdlib.h>
#include <sys/param.h>

#include "cli/map/states.h"
#include "cli/why/request.h"

/* Or, where time is unlimited, next month's maintenance would be why GPUs are idle today. */
#define MOST_DEFAULT_MINUTES (24 * 60)

time_t latest_ordinary_end(const struct live *live, uint32_t minutes)
{
	return live->now + 60 * (time_t)(minutes ? minutes : MOST_DEFAULT_MINUTES);
}

static uint32_t minutes_in(const partition_info_t *partition, uint32_t asked)
{
	uint32_t minutes = asked ? asked : MIN(partition->default_time, MOST_DEFAULT_MINUTES);

	return MAX(MIN(minutes, partition->max_time), 1);
}

static struct ordinary_job read_job(struct live *live, const partition_info_t *partition,
				    uint32_t minutes)
{
	job_desc_msg_t description;

	slurm_init_job_desc_msg(&description);
	description.tres_per_node = (char *)GRES_PREFIX "gpu:1";
	description.min_nodes = description.max_nodes = 1;

	struct job_trial trial = { .live = live,
				   .job = &description,
				   .partition = partition,
				   .named = live_nodes_in(live, NULL) };

	read_job_request(&trial);
	free(trial.named);

	struct ordinary_job job = {
		.request = trial.request,
		.gpu = trial.gres[0],
		.tier = partition->priority_tier,
		.end = latest_ordinary_end(live, minutes_in(partition, minutes)),
		.barrier = partition_claim(partition),
	};

	job.request.gres = NULL;
	/* Where the default is all of a node's memory, users who share nodes give their own. */
	if (job.request.demand.flags & BERTH_ALL_MEMORY) {
		job.request.demand.flags &= ~BERTH_ALL_MEMORY;
		job.request.demand.memory = 1;
	}
	return job;
}

struct ordinary_job ordinary_job_in(struct live *live, const partition_info_t *partition,
				    uint32_t minutes)
{
	if (partition)
		return read_job(live, partition, minutes);

	partition_info_msg_t *partitions = live->partitions;
	partition_info_t plain;

	slurm_init_part_desc_msg(&plain);
	plain.state_up = PARTITION_UP;
	plain.max_share = 1;
	plain.min_nodes = plain.priority_tier = 0;
	plain.def_mem_per_cpu = plain.max_mem_per_cpu = 0;
	/* A partition is numbered by its place in this list. */
	live->partitions = &(partition_info_msg_t){ .record_count = 1, .partition_array = &plain };

	struct ordinary_job job = read_job(live, &plain, minutes);

	live->partitions = partitions;
	return job;
}
