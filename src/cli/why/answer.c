/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/answer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cli/text.h"
#include "cli/why/obstacle.h"
#include "cli/why/partition_limits.h"
#include "cli/why/prepare.h"
#include "cli/why/record.h"
#include "cli/why/remedies.h"
#include "cli/why/torus.h"
#include "cli/live/model.h"

/* Slurm takes a job with no time limit to last a year. */
#define FORESEEABLE_SECONDS (300 * 24 * 3600)
#define SOON_SECONDS 60

/* libslurm exports this, but slurm.h leaves it out. */
void slurm_free_will_run_response_msg(void *response);

/* What the controller has said about the job. */
struct verdict {
	bool submitted;
	bool held_back; /* by something outside selection, which has been told */
	int refusal;	/* its error, if it would refuse the job */
	time_t start;	/* 0 if it has no idea */
};

static struct short_text time_text(time_t moment, time_t now)
{
	struct short_text result;
	struct tm then, today;

	localtime_r(&moment, &then);
	localtime_r(&now, &today);
	strftime(result.text, sizeof(result.text),
		 then.tm_year == today.tm_year && then.tm_yday == today.tm_yday ? "%H:%M"
										: "%Y-%m-%d %H:%M",
		 &then);
	return result;
}

static bool foreseen(time_t start, const struct live *live)
{
	return start > live->now + 1 && start < live->now + FORESEEABLE_SECONDS;
}

/* The controller's estimate comes first, since it knows the queue and the hidden jobs. */
static void tell_start(const struct job_trial *trial, const struct verdict *verdict)
{
	const struct live *live = trial->live;
	struct berth_query query = trial_query(trial, BERTH_WHEN);
	struct berth_decision decision;

	if (foreseen(verdict->start, live)) {
		say("Expected start %s.", time_text(verdict->start, live->now).text);
		return;
	}
	if (berth_bits_overlap(live->guessed, trial->open, live->node_count) ||
	    berth_decide(live->cluster, &query, &decision) != BERTH_OK || !decision.last)
		return;

	const slurm_job_info_t *last = decision.last;

	if (foreseen(last->end_time, live))
		say("Running jobs reach their time limits and leave room by %s.",
		    time_text(last->end_time, live->now).text);
}

/* A test gets these errors when nodes are down or reserved, though the real job would just wait. */
static bool may_be_passing(int error)
{
	return error == ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE || error == ESLURM_NODES_BUSY ||
	       error == ESLURM_NODE_NOT_AVAIL || error == ESLURM_RESERVATION_BUSY;
}

static void tell_room(const struct job_trial *trial, const struct verdict *verdict)
{
	const struct live *live = trial->live;

	if (verdict->held_back)
		say("Apart from that, there is room for it now.");
	else if (verdict->refusal)
		say("There seems to be room for it now, yet Slurm says: %s.",
		    slurm_strerror(verdict->refusal));
	else if (verdict->submitted)
		say("There is room for it now. If it goes on waiting, the scheduler is keeping that room for jobs of higher priority.");
	else if (verdict->start > live->now + SOON_SECONDS)
		say("There is room for it now, but jobs of higher priority or a reservation come first. That lies outside node selection.");
	else
		say("It could start now.");
	if (verdict->start > live->now + SOON_SECONDS && foreseen(verdict->start, live))
		say("Expected start %s.", time_text(verdict->start, live->now).text);
}

static bool blocked(const struct job_trial *trial, enum berth_question question,
		    struct berth_obstacle *obstacle)
{
	struct berth_query query = trial_query(trial, question);
	enum berth_status status = berth_find_obstacle(trial->live->cluster, &query, obstacle);

	if (status == BERTH_NO_MEMORY)
		allocated(NULL);
	return status != BERTH_OK;
}

static void answer_in_partition(const struct job_trial *trial, const struct submission *submission,
				struct verdict verdict)
{
	struct berth_obstacle obstacle;
	char *limit = broken_limit(trial);
	struct advice advice = {
		.question = BERTH_EVER,
		.held_back = verdict.held_back || limit,
		.says_gpus_per_node = submission->says_gpus_per_node,
	};

	if (limit)
		say("%s. That limit lies outside node selection.", limit);
	free(limit);

	bool never = blocked(trial, BERTH_EVER, &obstacle);

	/* A lasting refusal that no lack of room explains is of the options themselves. */
	advice.held_back |= !never && verdict.refusal && !may_be_passing(verdict.refusal);
	verdict.held_back = advice.held_back;

	enum block_outcome block = never ? NO_BLOCK_NEEDED : tell_block(trial);

	if (block == BLOCK_LATER && foreseen(verdict.start, trial->live))
		say("Expected start %s.", time_text(verdict.start, trial->live->now).text);
	if (block == BLOCK_LATER || block == BLOCK_NEVER)
		return;
	if (never) {
		say("It can never run in partition %s as it stands.", trial->partition->name);
	} else if (blocked(trial, BERTH_NOW, &obstacle)) {
		advice.question = BERTH_NOW;
		if (verdict.held_back || !verdict.submitted)
			say(verdict.held_back ? "There is no room for it now either."
					      : "It would have to wait.");
	} else {
		tell_room(trial, &verdict);
		return;
	}
	tell_obstacle(trial, advice.question, &obstacle);
	if (advice.question == BERTH_NOW)
		tell_start(trial, &verdict);
	tell_remedies(trial, &advice);
}

static void tell_doubts(const struct live *live, const struct submission *submission)
{
	const char *preempt = live->conf->preempt_type;
	char *left_out = submission->unexamined ? format_text("%s", submission->unexamined) : NULL;

	if (submission->job.features && strpbrk(submission->job.features, "[*"))
		append_item(&left_out, ", ", "the counts and brackets of --constraint");
	if (preempt && *preempt && !strstr(preempt, "none"))
		append_item(&left_out, ", ", "preemption");
	if (live->network == BERTH_BLOCKS)
		append_item(&left_out, ", ", "the network's blocks");
	if (left_out)
		say("Not taken into account: %s.", left_out);
	if (berth_bits_any(live->guessed, live->node_count) &&
	    (submission->job.bitflags & GRES_ENFORCE_BIND ||
	     given16(submission->job.cores_per_socket) ||
	     given16(submission->job.sockets_per_node)))
		say("PrivateData hides which cores other jobs hold, so their sockets are an estimate.");
	free(left_out);
}

static void answer(struct live *live, const struct submission *submission,
		   const struct verdict *verdict)
{
	if (!live->nodes || !live->partitions) {
		if (foreseen(verdict->start, live))
			say("Expected start %s.", time_text(verdict->start, live->now).text);
		say("PrivateData hides the %s from you, so nothing can be said about room on them.",
		    live->nodes ? "partitions" : "nodes");
		return;
	}

	char *names =
		submission->job.partition ? format_text("%s", submission->job.partition) : NULL;
	char *rest = names;
	bool several = names && strchr(names, ',');

	live_model(live);
	do {
		const char *name = strsep(&rest, ",");
		struct job_trial trial = { .live = live,
					   .job = &submission->job,
					   .partition = live_partition(live, name) };

		if (several)
			say("In partition %s:", name);
		if (!trial.partition) {
			say(name ? "There is no partition named '%s'."
				 : "There is no default partition%s.",
			    name ? name : "");
			continue;
		}
		trial_begin(&trial);
		answer_in_partition(&trial, submission, *verdict);
		trial_end(&trial);
	} while (rest);
	free(names);
	tell_doubts(live, submission);
}

/* NULL if the reason is selection's own. */
static const char *outside_cause(const char *reason)
{
	if (is_one_of(reason,
		      "None Resources ReqNodeNotAvail BadConstraints PartitionConfig NodeDown") ||
	    starts_with(reason, "Nodes required") || starts_with(reason, "ReqNodeNotAvail"))
		return NULL;
	if (is_one_of(reason, "Priority"))
		return "behind jobs of higher priority";
	if (strcasestr(reason, "held") || strcasestr(reason, "hold"))
		return "on hold";
	if (starts_with(reason, "Dependency"))
		return "waiting for another job";
	if (is_one_of(reason, "BeginTime"))
		return "waiting for its begin time";
	if (strstr(reason, "Limit") || strstr(reason, "Max") || strstr(reason, "Grp") ||
	    strstr(reason, "Min"))
		return "held back by a limit";
	return "held back by the controller";
}

void answer_for_record(struct live *live, const slurm_job_info_t *record)
{
	static struct submission submission;
	uint32_t state = record->job_state & JOB_STATE_BASE;
	const char *reason = reason_name(record->state_reason);
	const char *cause = outside_cause(reason);

	if (state != JOB_PENDING) {
		say("Job %u is not waiting: it %s.", JOB_ID(record),
		    state == JOB_RUNNING     ? "is running"
		    : state == JOB_SUSPENDED ? "is suspended"
					     : "has ended");
		return;
	}
	if (cause)
		say("Job %u is %s (%s). That lies outside node selection.", JOB_ID(record), cause,
		    reason);
	else
		say("Job %u is waiting (%s).", JOB_ID(record), reason);
	submission_from_record(&submission, record);
	answer(live, &submission,
	       &(struct verdict){
		       .submitted = true, .held_back = cause, .start = record->start_time });
}

static bool about_selection(int error)
{
	static const int errors[] = {
		ESLURM_REQUESTED_PART_CONFIG_UNAVAILABLE,
		ESLURM_TOO_MANY_REQUESTED_CPUS,
		ESLURM_INVALID_NODE_COUNT,
		ESLURM_INVALID_CPU_COUNT,
		ESLURM_INVALID_TASK_MEMORY,
		ESLURM_INVALID_FEATURE,
		ESLURM_INVALID_GRES,
		ESLURM_BAD_TASK_COUNT,
	};

	for (size_t i = 0; i < COUNT_OF(errors); i++)
		if (errors[i] == error)
			return true;
	return may_be_passing(error);
}

void answer_for_submission(struct live *live, struct submission *submission)
{
	will_run_response_msg_t *response = NULL;
	job_desc_msg_t job = submission->job; /* libslurm writes to it */
	struct verdict verdict = { 0 };

	if (slurm_job_will_run2(&job, &response) != SLURM_SUCCESS)
		verdict.refusal = errno;
	/* A test considers no nodes beyond those that a job names, though the real job may have
	 * more. */
	if (job.req_nodes && may_be_passing(verdict.refusal))
		verdict.refusal = 0;
	if (response) {
		verdict.start = response->start_time;
		slurm_free_will_run_response_msg(response);
	}
	verdict.held_back = verdict.refusal && !about_selection(verdict.refusal);
	if (verdict.refusal &&
	    (!may_be_passing(verdict.refusal) || !live->nodes || !live->partitions))
		say("Slurm would refuse it (%s).%s", slurm_strerror(verdict.refusal),
		    verdict.held_back ? " That lies outside node selection." : "");
	answer(live, submission, &verdict);
}
