/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Works out all that a trial needs to know. */
#include "cli/why/prepare.h"

#include <stdlib.h>
#include <sys/param.h>

#include "cli/why/candidates.h"
#include "cli/why/caps.h"
#include "cli/why/request.h"
#include "cli/why/torus.h"

static uint32_t minutes_for(const struct job_trial *trial)
{
	const job_desc_msg_t *job = trial->job;

	if (given32(job->time_min))
		return job->time_min;
	if (job->time_limit != NO_VAL)
		return job->time_limit;
	if (trial->partition->default_time != NO_VAL)
		return trial->partition->default_time;
	return MIN(trial->partition->max_time, most_minutes(trial));
}

static void find_owner(struct job_trial *trial)
{
	const struct live *live = trial->live;
	const job_desc_msg_t *job = trial->job;

	trial->association =
		live_association(live, job->user_id, job->account, trial->partition->name);
	trial->owner = (struct owner){
		.user = job->user_id,
		.account = trial->association ? trial->association->acct : job->account,
		.qos = job->qos ? live_qos(live, job->qos)
				: live_default_qos(live, trial->association),
		.partition_qos = live_qos(live, trial->partition->qos_char),
	};
}

void trial_begin(struct job_trial *trial)
{
	find_owner(trial);
	find_caps(trial);
	trial->named = live_nodes_in(trial->live, trial->job->req_nodes);
	trial->minutes = minutes_for(trial);
	read_job_request(trial);
	find_candidates(trial);
	fit_request_to_torus(trial);
}

void trial_end(struct job_trial *trial)
{
	for (size_t i = 0; i < trial->term_count; i++)
		free(trial->terms[i].nodes);
	free(trial->terms);
	free(trial->caps);
	free(trial->counted_nodes);
	berth_core_array_destroy(trial->reserved_cores);
	free(trial->partly_reserved);
	free(trial->eligible);
	free(trial->open);
	free(trial->named);
}
