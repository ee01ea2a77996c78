/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The verdict on a job: the best of the ways in which it could run, checked with the controller. */
#ifndef BERTH_CLI_WHY_JUDGE_H
#define BERTH_CLI_WHY_JUDGE_H

#include "cli/why/controller.h"
#include "cli/why/forecast.h"
#include "cli/why/submission.h"

/* A job in one of its partitions, with one of its QOSs, in a reservation or in none. */
struct way {
	job_desc_msg_t job;
	struct job_trial trial; /* with no partition, if there is none of that name */
	struct position position;
	struct outcome outcome;
};

struct judgement {
	struct way **ways;
	size_t count;
	struct way *best;
	struct finding finding;
	int refusal; /* the error with which Slurm would refuse the job, or 0 */
};

/* Goes by what libslurm shows, and asks nothing more. The submission must outlive the result. */
struct judgement judge(struct queue *queue, const struct submission *submission);

/* Likewise, but also has the controller test the job, and gives way where they disagree. */
struct judgement judge_and_ask(struct queue *queue, const struct submission *submission);

/* Frees its ways. */
void judgement_free(struct judgement *judgement);

#endif
