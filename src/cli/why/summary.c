/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/summary.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/live/model.h"
#include "cli/why/judge.h"
#include "cli/why/record.h"
#include "cli/why/rehearsal.h"
#include "cli/why/report.h"

/* So many jobs are judged in full, from the highest priority. The rest go by Slurm's reason. */
#define MOST_JUDGED 200

struct group {
	uint64_t count;
	const slurm_job_info_t *example;
	struct finding finding; /* the example's */
};

struct summary {
	struct group groups[VERDICTS][CAUSES];
	uint64_t count;
	uint64_t unjudged;
};

static bool is_in_partition(const slurm_job_info_t *job, const char *partition)
{
	size_t length = strlen(partition);

	for (const char *item = job->partition; item; item = strchr(item, ','), item += !!item)
		if (strncmp(item, partition, length) == 0 && strchr(",", item[length]))
			return true;
	return false;
}

static int by_priority(const void *a, const void *b)
{
	const slurm_job_info_t *first = *(slurm_job_info_t *const *)a,
			       *second = *(slurm_job_info_t *const *)b;

	if (first->priority != second->priority)
		return first->priority < second->priority ? 1 : -1;
	return (JOB_ID(first) > JOB_ID(second)) - (JOB_ID(first) < JOB_ID(second));
}

static const slurm_job_info_t **chosen_jobs(const struct live *live,
					    const struct summary_options *options, size_t *count)
{
	const slurm_job_info_t **jobs = NULL;

	for (uint32_t i = 0; i < live->jobs->record_count; i++) {
		const slurm_job_info_t *job = &live->jobs->job_array[i];

		if (is_waiting(job) && (options->user == NO_VAL || job->user_id == options->user) &&
		    (!options->partition || is_in_partition(job, options->partition)))
			*APPEND(jobs, *count) = job;
	}
	if (jobs)
		qsort(jobs, *count, sizeof(void *), by_priority);
	return jobs;
}

static struct finding by_reason(const slurm_job_info_t *job)
{
	enum cause cause = cause_of_reason(job->state_reason);

	if (!cause)
		return (struct finding){ .verdict = VERDICT_UNKNOWN, .cause = CAUSE_OTHER };
	return (struct finding){ .verdict = is_final_reason(job->state_reason) ? VERDICT_NEVER
									       : VERDICT_LATER,
				 .cause = cause };
}

static struct finding judge_record(struct queue *queue, const slurm_job_info_t *job)
{
	struct submission submission;

	submission_from_record(&submission, job);

	struct judgement judgement = judge(queue, &submission);
	struct finding finding = judgement.finding;

	judgement_free(&judgement);
	free(submission.unexamined);
	return finding;
}

static void add_jobs(struct summary *summary, const slurm_job_info_t *job,
		     const struct finding *finding, uint64_t count)
{
	struct group *group = &summary->groups[finding->verdict][finding->cause];

	if (!group->count)
		*group = (struct group){ .example = job, .finding = *finding };
	group->count += count;
	summary->count += count;
}

/* How many of an array's tasks the next cycle will start: at least the first, which was judged. */
static uint32_t tasks_starting(const struct queue *queue, const slurm_job_info_t *job)
{
	uint32_t count = 0;

	for (size_t i = 0; i < queue->start_count; i++)
		count += !queue->starts[i].doubtful &&
			 queue->at[queue->starts[i].place - 1].job == job;
	return count ? count : 1;
}

static void count_jobs(struct summary *summary, struct live *live,
		       const struct summary_options *options)
{
	static struct queue queue;
	size_t count = 0, left = live->nodes && live->partitions ? MOST_JUDGED : 0;
	const slurm_job_info_t **jobs = chosen_jobs(live, options, &count);

	if (left && count) {
		live_model(live);
		queue_load(&queue, live, (struct subject){ 0 });
		rehearse(&queue);
	}
	for (size_t i = 0; i < count; i++) {
		uint32_t tasks = tasks_below(jobs[i], UINT32_MAX);
		struct finding finding =
			i < left ? judge_record(&queue, jobs[i]) : by_reason(jobs[i]);
		uint32_t alike = finding.verdict ? tasks : tasks_starting(&queue, jobs[i]);

		add_jobs(summary, jobs[i], &finding, alike);
		if (alike < tasks)
			add_jobs(summary, jobs[i],
				 &(struct finding){ .verdict = VERDICT_LATER,
						    .cause = jobs[i]->array_max_tasks
								     ? CAUSE_ARRAY_THROTTLE
								     : CAUSE_QUEUE },
				 tasks - alike);
		summary->unjudged += i < left ? 0 : tasks;
	}
	free(jobs);
}

static int larger_first(const void *a, const void *b)
{
	const struct group *first = a, *second = b;

	if (first->count != second->count)
		return first->count < second->count ? 1 : -1;
	return (int)(first->finding.verdict * CAUSES + first->finding.cause) -
	       (int)(second->finding.verdict * CAUSES + second->finding.cause);
}

static void tell_group(const struct group *group)
{
	const struct finding *finding = &group->finding;
	const char *lead =
		(const char *const[VERDICTS]){ "about to start, at", "cannot tell, because of",
					       "waiting, because of",
					       "can never run, because of" }[finding->verdict];

	say("%7" PRIu64 "  %s %s", group->count, lead, cause_phrase(finding->cause));
	say("         such as job %u%s%s", JOB_ID(group->example), *finding->reason ? ": " : "",
	    finding->reason);
}

static json_t *json_of_group(const struct group *group)
{
	const struct finding *finding = &group->finding;

	return json_pack("{ss ss sI sI so}", "verdict", verdict_name(finding->verdict), "cause",
			 cause_name(finding->cause), "jobs", (json_int_t)group->count,
			 "example_job_id", (json_int_t)JOB_ID(group->example), "example_text",
			 json_text(*finding->reason ? finding->reason : NULL));
}

void summarise(struct live *live, const struct summary_options *options)
{
	static struct summary summary;
	static struct group groups[VERDICTS * CAUSES];
	bool hidden = live_hides(live, PRIVATE_DATA_JOBS);
	size_t count = 0;

	count_jobs(&summary, live, options);
	memcpy(groups, summary.groups, sizeof(groups));
	qsort(groups, COUNT_OF(groups), sizeof(*groups), larger_first);
	while (count < COUNT_OF(groups) && groups[count].count)
		count++;
	if (options->as_json) {
		json_t *causes = allocated(json_array());

		for (size_t i = 0; i < count; i++)
			json_array_append_new(causes, json_of_group(&groups[i]));
		print_json(json_pack("{sI sI sb so}", "jobs", (json_int_t)summary.count,
				     "by_slurms_reason", (json_int_t)summary.unjudged,
				     "others_hidden", hidden, "causes", causes));
		return;
	}
	say("%s%s %s waiting.", counted(summary.count, "job").text,
	    hidden ? " that you can see" : "", summary.count == 1 ? "is" : "are");
	for (size_t i = 0; i < count; i++)
		tell_group(&groups[i]);
	if (summary.unjudged)
		say("The last %" PRIu64
		    " are sorted by Slurm's own reason; ask about one for more.",
		    summary.unjudged);
}
