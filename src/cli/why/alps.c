/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/alps.h"

#include "apbasil/comment.h"
#include "cli/text.h"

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
		    base_state(job) == JOB_SUSPENDED ? "suspended" : "resumed", length, cause);
	return cause;
}

/* The note of a pending job is from an earlier run. */
static bool tell_of_unconfirmed_job(const slurm_job_info_t *job)
{
	const char *cause = comment_note(job->admin_comment);

	if (cause && base_state(job) <= JOB_SUSPENDED)
		say("Job %u has its nodes, but its script is waiting for ALPS: %s.", JOB_ID(job),
		    cause);
	else if (cause)
		say("Job %u ended before its script could start: %s.", JOB_ID(job), cause);
	return cause;
}

static bool tell_of_missing_inventory(const struct live *live)
{
	for (uint32_t i = 0; i < live->named_count; i++) {
		const char *cause = comment_note(live->by_name[i]->comment);

		if (cause) {
			say("No job can start, since all are waiting for ALPS: %s.", cause);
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
	return job->state_reason == WAIT_NO_REASON || job->state_reason == WAIT_PRIORITY ||
	       job->state_reason == WAIT_RESOURCES;
}

bool tell_alps(const struct live *live, const slurm_job_info_t *job)
{
	if (!is_one_of(live->conf->select_type, "select/berth_alps"))
		return false;
	if (job && base_state(job) != JOB_PENDING)
		return (base_state(job) <= JOB_SUSPENDED && tell_of_job_with_nodes(job)) ||
		       tell_of_unconfirmed_job(job);
	if (tell_of_missing_inventory(live))
		return !job || has_no_other_cause(job);

	int length;
	const char *cause = job ? comment_wait(job->system_comment, &length) : NULL;

	if (!cause) {
		tell_of_completing_nodes(live);
		return false;
	}
	say("Job %u is waiting for ALPS: %.*s.", JOB_ID(job), length, cause);
	return has_no_other_cause(job);
}
