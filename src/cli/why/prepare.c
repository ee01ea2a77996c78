/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Works out all that a trial needs to know. */
#include "cli/why/prepare.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/why/candidates.h"
#include "cli/why/caps.h"
#include "cli/why/request.h"
#include "cli/why/torus.h"
#include "cli/why/tres.h"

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

static void free_candidates(struct job_trial *trial)
{
	for (size_t i = 0; i < trial->term_count; i++)
		free(trial->terms[i].nodes);
	free(trial->terms);
	berth_core_array_destroy(trial->reserved_cores);
	free(trial->partly_reserved);
	free(trial->eligible);
	free(trial->open);
	memset(trial->barred, 0, sizeof(trial->barred));
}

static bool denies_on_limit(const struct owner *owner)
{
	const slurmdb_qos_rec_t *own = owner->qos, *other = owner->partition_qos;

	return (!own && !other) || (own && own->flags & QOS_FLAG_DENY_LIMIT) ||
	       (other && other->flags & QOS_FLAG_DENY_LIMIT);
}

/* With DenyOnLimit, Slurm gives a job with no time limit the longest that its amounts allow. */
static void shorten_to_caps(struct job_trial *trial)
{
	if (!trial->cap_count || !denies_on_limit(&trial->owner) ||
	    trial->job->time_limit != NO_VAL || trial->partition->default_time != NO_VAL)
		return;

	uint64_t *tres = tres_asked(trial);
	uint32_t most = most_minutes_with(trial, tres);

	free(tres);
	if (most >= trial->minutes)
		return;
	trial->minutes = most;
	free_candidates(trial);
	find_candidates(trial);
}

void trial_begin(struct job_trial *trial)
{
	find_owner(trial);
	find_caps(trial);
	trial->named = live_nodes_in(trial->live, trial->job->req_nodes);
	trial->minutes = minutes_for(trial);
	read_job_request(trial);
	find_candidates(trial);
	shorten_to_caps(trial);
	fit_request_to_torus(trial);
}

void trial_end(struct job_trial *trial)
{
	free_candidates(trial);
	free(trial->caps);
	free(trial->counted_nodes);
	free(trial->named);
}
