/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Works out all that a trial needs to know. */
#include "cli/why/prepare.h"

#include <stdlib.h>

#include "cli/why/candidates.h"
#include "cli/why/request.h"
#include "cli/why/torus.h"

static uint32_t minutes_for(const job_desc_msg_t *job, const partition_info_t *partition)
{
	if (given32(job->time_min))
		return job->time_min;
	if (job->time_limit != NO_VAL)
		return job->time_limit;
	return partition->default_time != NO_VAL ? partition->default_time : partition->max_time;
}

void trial_begin(struct job_trial *trial)
{
	trial->named = live_nodes_in(trial->live, trial->job->req_nodes);
	trial->minutes = minutes_for(trial->job, trial->partition);
	read_job_request(trial);
	find_candidates(trial);
	fit_request_to_torus(trial);
}

void trial_end(struct job_trial *trial)
{
	berth_core_array_destroy(trial->reserved_cores);
	free(trial->partly_reserved);
	free(trial->eligible);
	free(trial->open);
	free(trial->named);
}
