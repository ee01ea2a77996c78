/* SPDX-License-Identifier: GPL-2.0-or-later */
/* berth why: says whether a job would start, what keeps it, and what would start. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/why/alps.h"
#include "cli/why/answer.h"
#include "cli/why/options.h"
#include "cli/why/past.h"
#include "cli/why/queue.h"
#include "cli/why/record.h"
#include "cli/why/summary.h"

static const char usage[] =
	"Usage: berth why [--json] JOBID\n"
	"       berth why [--json] -- SBATCH_OPTIONS [SCRIPT]\n"
	"       berth why [--json] [-u USER] [-p PARTITION]\n\n"
	"Says whether a job would start now, later or never; what keeps it, with numbers; and the\n"
	"smallest changes that would start it. The first form is for a waiting job, as squeue shows\n"
	"it: 123, 123_4, 123_[4-9%2] or 123+1. The second is for a job that is refused or not yet\n"
	"submitted, and submits nothing. The third sums up waiting jobs by cause.\n\n"
	"  -u, --user USER            the jobs of a user\n"
	"  -p, --partition PARTITION  the jobs in a partition\n"
	"      --json                 print JSON\n\n"
	"To root and SlurmUser on the controller's host, the first form also says why a job got its\n"
	"nodes, and for whom and why it was preempted.\n";

static const char forms[] =
	"why takes one job's id, or '--' and sbatch's options, or -u or -p; see 'berth why --help'";

struct job_name {
	uint32_t id;
	char joint; /* '_', '+', '[' for an array's waiting tasks, or none */
	uint32_t part;
};

/* squeue cuts a long list of tasks short, so the list is not read. */
static struct job_name parse_job_name(const char *text)
{
	if (strspn(text, "0123456789") == 0 && access(text, F_OK) == 0)
		refuse(EXIT_USAGE, "a script goes after '--', as in: berth why -- %s", text);

	size_t length = strcspn(text, "_+");
	char *id = allocated(strndup(text, length));
	struct job_name name = { .id = parse_number("JOBID", id, 1, NO_VAL - 1),
				 .joint = text[length] };

	if (starts_with(text + length, "_["))
		name.joint = '[';
	else if (name.joint)
		name.part = parse_number("the part of JOBID", text + length + 1, 0, NO_VAL - 1);
	free(id);
	return name;
}

static bool is_called(const slurm_job_info_t *job, const struct job_name *name)
{
	if (name->joint == '+')
		return job->het_job_id == name->id && job->het_job_offset == name->part;
	if (!name->joint)
		return JOB_ID(job) == name->id;
	if (name->joint == '[')
		return job->array_job_id == name->id &&
		       (is_waiting(job) || JOB_ID(job) == name->id);
	return is_array_task(job, name->id, name->part);
}

/* NULL if there is none. A waiting record comes before any other. */
static const slurm_job_info_t *job_called(const struct live *live, const struct job_name *name)
{
	const slurm_job_info_t *other = NULL;

	for (uint32_t i = 0; i < live->jobs->record_count; i++) {
		const slurm_job_info_t *job = &live->jobs->job_array[i];

		if (!is_called(job, name))
			continue;
		if (is_waiting(job))
			return job;
		other = job;
	}
	return other;
}

static void answer_for_waiting(struct live *live, const slurm_job_info_t *job,
			       const struct job_name *name, struct report *report)
{
	struct submission *parts = NULL;
	size_t count = 0;

	for (struct job_name next = { job->het_job_id, '+', 0 }; next.id; next.part++) {
		const slurm_job_info_t *part = job_called(live, &next);

		if (!part)
			break;
		submission_from_record(APPEND(parts, count), part);
	}
	if (!count)
		submission_from_record(APPEND(parts, count), job);
	if (name->joint == '_' && job->array_bitmap)
		parts->tasks_before = tasks_below(job, name->part);
	live_load_accounts(live, job->user_id);
	answer(live, parts, count, report);
	free(parts);
}

static void answer_for_started(const slurm_job_info_t *job, struct report *report)
{
	uint32_t state = base_state(job);

	say("Job %u is not waiting: it %s.", JOB_ID(job),
	    state == JOB_RUNNING     ? "is running"
	    : state == JOB_SUSPENDED ? "is suspended"
				     : "has ended");
	report->finding.verdict = state == JOB_RUNNING	   ? VERDICT_NOW
				  : state == JOB_SUSPENDED ? VERDICT_LATER
							   : VERDICT_NEVER;
}

/* True if ALPS is all that keeps the job. Otherwise *note has what follows the answer, if anything.
 */
static bool waits_for_alps(const struct live *live, const slurm_job_info_t *job,
			   struct report *report, char **note)
{
	struct capture capture;

	capture_begin(&capture);

	bool waits = tell_alps(live, job);

	*note = capture_end(&capture);
	if (waits)
		report->finding =
			(struct finding){ .verdict = VERDICT_LATER, .cause = CAUSE_OTHER };
	return waits;
}

static void tell_note(char *note)
{
	if (*note)
		puts(note);
	free(note);
}

static void ask_about_job(struct live *live, const char *text, struct report *report)
{
	struct job_name name = parse_job_name(text);
	char *note;

	live_load(live);

	const slurm_job_info_t *job = job_called(live, &name);

	report->job_name = text;
	report->job_id = job ? JOB_ID(job) : name.id;
	if (!job) {
		if (name.joint || !tell_past_of_forgotten(live, name.id))
			refuse(EXIT_FAILURE, "there is no job %s that you can see", text);
		report->finding.verdict = VERDICT_NEVER;
		return;
	}
	if (waits_for_alps(live, job, report, &note))
		report->partition = job->partition;
	else if (is_waiting(job))
		answer_for_waiting(live, job, &name, report);
	else
		answer_for_started(job, report);
	tell_note(note);
	tell_past(live, job);
}

static void ask_about_options(struct live *live, int argc, char **argv, struct report *report)
{
	size_t count;
	struct submission *parts = submissions_from_options(argc, argv, &count);
	char *note;

	live_load(live);
	live_load_accounts(live, getuid());
	if (waits_for_alps(live, NULL, report, &note))
		say("It would have to wait.");
	else
		answer(live, parts, count, report);
	tell_note(note);
	free(parts);
}

static uint32_t user_called(const char *name)
{
	uid_t user;

	if (!find_user(name, &user))
		refuse(EXIT_USAGE, "there is no user '%s'", name);
	return user;
}

static void ask_about_queue(struct live *live, const struct summary_options *options)
{
	live_load(live);
	if (options->partition && live->partitions && !live_partition(live, options->partition))
		refuse(EXIT_FAILURE, "there is no partition '%s' that you can see",
		       options->partition);
	live_load_accounts(live, options->user);
	summarise(live, options);
}

static _Noreturn void refuse_usage(void)
{
	refuse(EXIT_USAGE, "%s", forms);
}

/* Reads the words before "--". Returns the job's id, or NULL. */
static const char *read_arguments(int argc, char **argv, struct summary_options *options)
{
	static const struct option known[] = {
		{ "user", required_argument, NULL, 'u' },
		{ "partition", required_argument, NULL, 'p' },
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};

	for (int code; (code = next_option_or_hint(argc, argv, "u:p:h", known, forms)) != -1;) {
		if (code == 'u') {
			options->user = user_called(optarg);
		} else if (code == 'p') {
			options->partition = optarg;
		} else if (code == 'j') {
			options->as_json = true;
		} else {
			fputs(usage, stdout);
			finish_output();
			exit(EXIT_SUCCESS);
		}
	}
	if (argc - optind > 1)
		refuse_usage();
	return optind < argc ? argv[optind] : NULL;
}

int why_main(int argc, char **argv)
{
	/* These live as long as the process. */
	static struct live live;
	static struct report report;
	struct summary_options options = { .user = NO_VAL };
	int own = 1;

	while (own < argc && strcmp(argv[own], "--") != 0)
		own++;

	const char *job = read_arguments(own, argv, &options);
	bool sums_up = options.user != NO_VAL || options.partition;

	if (!!job + sums_up + (own < argc) != 1)
		refuse_usage();
	if (sums_up) {
		ask_about_queue(&live, &options);
	} else {
		report.as_json = options.as_json;
		report_begin(&report);
		if (job)
			ask_about_job(&live, job, &report);
		else
			ask_about_options(&live, argc - own, argv + own, &report);
		report_end(&report);
	}
	finish_output();
	return EXIT_SUCCESS;
}
