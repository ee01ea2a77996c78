/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/holds.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/live/accounts.h"
#include "cli/why/record.h"

static const struct finding nothing;

/* One job of a dependency, as in "afterok:12", "after:12+30" or "afterany:12_4(unfulfilled)". */
struct dependency {
	const char *kind;
	uint32_t id;
	uint32_t task;	/* NO_VAL for all */
	uint32_t delay; /* minutes */
};

static struct finding check_against(const struct live *live, const struct dependency *on,
				    const slurm_job_info_t *other)
{
	uint32_t state = base_state(other);
	bool after_start = is_one_of(on->kind, "after"),
	     needs_success = is_one_of(on->kind, "afterok aftercorr");

	if (state == JOB_PENDING && other->state_reason == WAIT_DEP_INVALID)
		return found(VERDICT_NEVER, CAUSE_DEPENDENCY,
			     "It depends on job %u, whose own dependency can never be met.",
			     on->id);
	if (after_start &&
	    (state == JOB_PENDING || other->start_time + 60 * (time_t)on->delay > live->now))
		return found(VERDICT_LATER, CAUSE_DEPENDENCY, "It is waiting for job %u to %s.",
			     on->id, on->delay ? "have run for a time" : "start");
	if (!after_start && state <= JOB_SUSPENDED)
		return found(VERDICT_LATER, CAUSE_DEPENDENCY, "It is waiting for job %u to end.",
			     on->id);
	if (needs_success && state != JOB_COMPLETE)
		return found(
			VERDICT_NEVER, CAUSE_DEPENDENCY,
			"It needs job %u to succeed, and that job has failed or been cancelled.",
			on->id);
	if (is_one_of(on->kind, "afternotok") && state == JOB_COMPLETE &&
	    (!other->array_job_id || on->task != NO_VAL))
		return found(VERDICT_NEVER, CAUSE_DEPENDENCY,
			     "It needs job %u to fail, and that job has succeeded.", on->id);
	return nothing;
}

static bool is_named(const struct dependency *on, const slurm_job_info_t *job)
{
	if (on->task == NO_VAL)
		return JOB_ID(job) == on->id || job->array_job_id == on->id;
	return is_array_task(job, on->id, on->task);
}

static struct finding check_one(const struct live *live, const struct submission *submission,
				const struct dependency *on)
{
	struct finding finding = { 0 };
	bool in_sight = false, all_succeeded = true;

	for (uint32_t i = 0; i < live->jobs->record_count; i++) {
		if (!is_named(on, &live->jobs->job_array[i]))
			continue;
		in_sight = true;
		all_succeeded &= base_state(&live->jobs->job_array[i]) == JOB_COMPLETE;
		finding = worse(finding, check_against(live, on, &live->jobs->job_array[i]));
	}
	/* Each task goes by its own twin, so another's failure says nothing. */
	if (finding.verdict && is_one_of(on->kind, "aftercorr"))
		return found(submission->record ? VERDICT_LATER : VERDICT_UNKNOWN, CAUSE_DEPENDENCY,
			     "Each of its tasks waits for the same task of job %u to succeed.",
			     on->id);
	if (in_sight && all_succeeded && !finding.verdict && is_one_of(on->kind, "afternotok"))
		return found(
			VERDICT_UNKNOWN, CAUSE_DEPENDENCY,
			"it needs a task of job %u to have failed, and all that Slurm still shows have succeeded.",
			on->id);
	if (!in_sight && submission->record)
		return found(VERDICT_LATER, CAUSE_DEPENDENCY, "It is waiting for job %u.", on->id);
	if (!in_sight && live_hides(live, PRIVATE_DATA_JOBS))
		return found(VERDICT_UNKNOWN, CAUSE_DEPENDENCY,
			     "it depends on job %u, which you cannot see.", on->id);
	return finding;
}

static struct finding check_singleton(const struct live *live, const struct submission *submission)
{
	const slurm_job_info_t *own = submission->record;

	for (uint32_t i = 0; submission->job.name && i < live->jobs->record_count; i++) {
		const slurm_job_info_t *job = &live->jobs->job_array[i];
		uint32_t state = base_state(job);

		if (job->user_id == submission->job.user_id && job->name &&
		    strcmp(job->name, submission->job.name) == 0 && state <= JOB_SUSPENDED &&
		    (state != JOB_PENDING || !own || JOB_ID(job) < JOB_ID(own)))
			return found(VERDICT_LATER, CAUSE_DEPENDENCY,
				     "It is waiting for job %u, of the same name, to end.",
				     JOB_ID(job));
	}
	return nothing;
}

/* One item of the list, such as "afterok:12:13". A number alone means afterany. */
static struct finding check_item(const struct live *live, const struct submission *submission,
				 char *item)
{
	const char *kind = isdigit((unsigned char)*item) ? "afterany" : strsep(&item, ":");
	struct finding finding = { 0 };

	if (starts_with(kind, "singleton"))
		return check_singleton(live, submission);
	for (char *word; (word = strsep(&item, ":"));) {
		struct dependency on = { kind, (uint32_t)strtoul(word, &word, 10), NO_VAL, 0 };

		if (*word == '_' && isdigit((unsigned char)word[1]))
			on.task = (uint32_t)strtoul(word + 1, &word, 10);
		if (strchr(word, '+'))
			on.delay = (uint32_t)strtoul(strchr(word, '+') + 1, NULL, 10);
		if (on.id)
			finding = worse(finding, check_one(live, submission, &on));
	}
	return finding;
}

/* With '?' between the items, any one will do. */
static struct finding check_dependency(const struct live *live, const struct submission *submission)
{
	char *list = format_text("%s",
				 submission->job.dependency ? submission->job.dependency : ""),
	     *rest = list;
	bool any = strchr(list, '?');
	struct finding finding = check_item(live, submission, strsep(&rest, ",?"));

	while (rest) {
		struct finding next = check_item(live, submission, strsep(&rest, ",?"));

		if (any ? next.verdict < finding.verdict : next.verdict > finding.verdict)
			finding = next;
	}
	free(list);
	if (submission->record && submission->record->state_reason == WAIT_DEP_INVALID &&
	    finding.verdict != VERDICT_NEVER)
		return found(VERDICT_NEVER, CAUSE_DEPENDENCY,
			     "Its dependency can no longer be met.");
	return finding;
}

static struct finding check_throttle(const struct live *live, const struct submission *submission)
{
	const slurm_job_info_t *record = submission->record;

	if (!record || !record->array_max_tasks)
		return nothing;

	uint32_t running = running_tasks(live, record);

	if (running + submission->tasks_before < record->array_max_tasks)
		return nothing;
	if (running >= record->array_max_tasks)
		return found(VERDICT_LATER, CAUSE_ARRAY_THROTTLE,
			     "Its array may run %s at a time, and %u %s running.",
			     counted(record->array_max_tasks, "task").text, running,
			     running == 1 ? "is" : "are");
	return found(VERDICT_LATER, CAUSE_ARRAY_THROTTLE,
		     "Its array may run %s at a time, and %u come before it.",
		     counted(record->array_max_tasks, "task").text,
		     running + submission->tasks_before);
}

static struct finding check_hold(const struct live *live, const struct submission *submission)
{
	const slurm_job_info_t *record = submission->record;
	struct finding finding = { 0 };

	if (!submission->job.priority && record && record->state_reason == WAIT_HELD)
		return found(VERDICT_LATER, CAUSE_HOLD,
			     "It is on hold until an admin releases it.");
	if (!submission->job.priority)
		return found(VERDICT_LATER, CAUSE_HOLD,
			     "It is on hold until it is released, with scontrol release.");
	if (submission->job.begin_time > live->now + 1)
		finding = found(VERDICT_LATER, CAUSE_BEGIN_TIME,
				"It is waiting for its begin time, %s.",
				time_text(submission->job.begin_time, live->now).text);
	return finding;
}

struct finding check_holds(const struct live *live, const struct submission *submission)
{
	return worse(worse(check_hold(live, submission), check_dependency(live, submission)),
		     check_throttle(live, submission));
}
