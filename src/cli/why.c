/* SPDX-License-Identifier: GPL-2.0-or-later */
/* berth why: says what keeps a job from running, and what would fit. */
#include <stdlib.h>
#include <string.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/text.h"
#include "cli/why/alps.h"
#include "cli/why/answer.h"
#include "cli/why/options.h"
#include "cli/why/past.h"

static const char usage[] =
	"Usage: berth why JOBID\n"
	"       berth why -- SBATCH_OPTIONS [SCRIPT]\n\n"
	"Says what keeps a job from running, with numbers, and the smallest changes that would\n"
	"fit. The first form is for a waiting job: 123, an array's 123_4 or a part, 123+1. The\n"
	"second is for a job that is refused or not yet submitted, and submits nothing.\n\n"
	"To root and SlurmUser on the controller's host, the first form also says why a job got its\n"
	"nodes, and for whom and why it was preempted.\n";

struct job_name {
	uint32_t id;
	char joint; /* '_', '+' or none */
	uint32_t part;
};

static struct job_name parse_job_name(const char *text)
{
	size_t length = strcspn(text, "_+");
	char *id = allocated(strndup(text, length));
	struct job_name name = { .id = parse_number("JOBID", id, 1, NO_VAL - 1),
				 .joint = text[length] };

	if (name.joint)
		name.part = parse_number("the part of JOBID", text + length + 1, 0, NO_VAL - 1);
	free(id);
	return name;
}

/* libslurm exports these, but slurm.h leaves them out. */
int slurm_bit_test(bitstr_t *bits, int64_t bit);
int64_t slurm_bit_size(bitstr_t *bits);

static bool is_called(const slurm_job_info_t *job, const struct job_name *name)
{
	if (name->joint == '+')
		return job->het_job_id == name->id && job->het_job_offset == name->part;
	if (!name->joint)
		return JOB_ID(job) == name->id;
	if (job->array_job_id != name->id)
		return false;
	/* One record stands for all of an array's tasks that have not started. */
	return job->array_bitmap ? name->part < slurm_bit_size(job->array_bitmap) &&
					   slurm_bit_test(job->array_bitmap, name->part)
				 : job->array_task_id == name->part;
}

static void ask_about_job(struct live *live, const char *text)
{
	struct job_name name = parse_job_name(text);

	live_load(live);
	for (uint32_t i = 0; i < live->jobs->record_count; i++) {
		if (is_called(&live->jobs->job_array[i], &name)) {
			if (!tell_alps(live, &live->jobs->job_array[i]))
				answer_for_record(live, &live->jobs->job_array[i]);
			tell_past(live, &live->jobs->job_array[i]);
			return;
		}
	}
	if (name.joint || !tell_past_of_forgotten(live, name.id))
		refuse(EXIT_FAILURE, "there is no job %s that you can see", text);
}

int why_main(int argc, char **argv)
{
	/* These live as long as the process. */
	static struct live live;
	static struct submission submission;

	if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)) {
		fputs(usage, stdout);
	} else if (argc >= 2 && strcmp(argv[1], "--") == 0) {
		submission_from_options(&submission, argc - 1, argv + 1);
		live_load(&live);
		tell_alps(&live, NULL);
		answer_for_submission(&live, &submission);
	} else if (argc == 2 && argv[1][0] != '-') {
		ask_about_job(&live, argv[1]);
	} else {
		refuse(EXIT_USAGE,
		       "why takes one job's id, or '--' and sbatch's options; see 'berth why --help'");
	}
	finish_output();
	return EXIT_SUCCESS;
}
