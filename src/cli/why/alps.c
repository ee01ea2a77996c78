/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/alps.h"

#include "apbasil/comment.h"
#include "cli/text.h"

static uint32_t state_of(const slurm_job_info_t *job)
{
	return job->job_state & JOB_STATE_BASE;
}

static bool tell_of_job_with_nodes(const slurm_job_info_t *job)
{
	int length;
	const char *cause = comment_wait(job->system_comment, &length);

	if (job->job_state & JOB_CONFIGURING && comment_is_labelled(job->system_comment) &&
	    !comment_reservation(job->system_comment)) {
		if (cause)
			say("Job %u has its nodes, but is waiting for ALPS: %.*s.", JOB_ID(job),
			    length, cause);
		else
			say("Job %u has its nodes, but is waiting for ALPS to reserve them.",
			    JOB_ID(job));
		return true;
	}
	if (cause)
		say("Job %u is %s in Slurm, but not yet in ALPS: %.*s.", JOB_ID(job),
		    state_of(job) == JOB_SUSPENDED ? "suspended" : "resumed", length, cause);
	return cause;
}

/* Only the jobs that Slurm has tried to start bear this cause, but it holds for all. */
static bool tell_of_missing_inventory(const struct live *live)
{
	for (uint32_t i = 0; i < live->jobs->record_count; i++) {
		const slurm_job_info_t *job = &live->jobs->job_array[i];
		int length;
		const char *cause = comment_wait(job->system_comment, &length);

		if (cause && state_of(job) == JOB_PENDING && starts_with(cause, NO_INVENTORY)) {
			say("Whatever room there is, all jobs are waiting for ALPS: %.*s.", length,
			    cause);
			return true;
		}
	}
	return false;
}

static void tell_of_completing_nodes(const struct live *live)
{
	const char *first = NULL;
	uint32_t count = 0;

	for (uint32_t i = 0; i < live->named_count; i++)
		if (live->by_name[i]->node_state & NODE_STATE_COMPLETING && !count++)
			first = live->by_name[i]->name;
	if (count)
		say("No job starts on a completing node until ALPS has released it: %s, such as %s.",
		    counted(count, "node").text, first);
}

static bool has_no_other_cause(const slurm_job_info_t *job)
{
	return job && (job->state_reason == WAIT_NO_REASON || job->state_reason == WAIT_PRIORITY ||
		       job->state_reason == WAIT_RESOURCES);
}

bool tell_alps(const struct live *live, const slurm_job_info_t *job)
{
	if (!is_one_of(live->conf->select_type, "select/berth_alps"))
		return false;
	if (job && state_of(job) != JOB_PENDING)
		return state_of(job) <= JOB_SUSPENDED && tell_of_job_with_nodes(job);
	if (tell_of_missing_inventory(live))
		return has_no_other_cause(job);

	int length;
	const char *cause = job ? comment_wait(job->system_comment, &length) : NULL;

	if (!cause) {
		tell_of_completing_nodes(live);
		return false;
	}
	say("Job %u is waiting for ALPS: %.*s.", JOB_ID(job), length, cause);
	return has_no_other_cause(job);
}
