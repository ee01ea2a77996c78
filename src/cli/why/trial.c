/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/trial.h"

#include <stdlib.h>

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
}

void trial_end(struct job_trial *trial)
{
	berth_core_array_destroy(trial->reserved_cores);
	free(trial->partly_reserved);
	free(trial->eligible);
	free(trial->open);
	free(trial->named);
}

struct berth_query trial_query(const struct job_trial *trial, enum berth_question question)
{
	return (struct berth_query){
		.question = question,
		.request = &trial->request,
		.candidates = question == BERTH_EVER ? trial->eligible : trial->open,
		.from = BERTH_AT_ONCE,
		.until = UNKNOWN_END - 1,
		.overlay = berth_overlay_of_cores(trial->partly_reserved, trial->reserved_cores),
	};
}

bool trial_fits(const struct job_trial *trial, const struct berth_request *request,
		enum berth_question question)
{
	struct berth_query query = trial_query(trial, question);
	struct berth_decision decision;

	query.request = request;
	return berth_decide(trial->live->cluster, &query, &decision) == BERTH_OK;
}
