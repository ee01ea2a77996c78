/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The job by which berth map judges: it names a partition and GPUs, and nothing else. */
#ifndef BERTH_CLI_MAP_ORDINARY_JOB_H
#define BERTH_CLI_MAP_ORDINARY_JOB_H

#include "cli/map/claim.h"

struct ordinary_job {
	struct berth_request request; /* without its GRES, which is `gpu` */
	struct berth_gres gpu;
	uint16_t tier;
	time_t end;
	struct claim barrier; /* keeps it out of the partition, unless its condition is FREE */
};

/*
 * Such a job, with the partition's defaults, or the cluster's if that is NULL. `minutes` is its
 * time limit, or 0 for the default.
 */
struct ordinary_job ordinary_job_in(struct live *live, const partition_info_t *partition,
				    uint32_t minutes);

/* The latest end that such a job can have. */
time_t latest_ordinary_end(const struct live *live, uint32_t minutes);

#endif
