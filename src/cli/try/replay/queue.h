/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Plays the users and the slurmds: submits jobs, follows them, and ends them when they are due. */
#ifndef BERTH_CLI_TRY_REPLAY_QUEUE_H
#define BERTH_CLI_TRY_REPLAY_QUEUE_H

#include "cli/try/replay/files.h"

struct queue_counts {
	uint32_t jobs; /* waiting, running or suspended */
	uint32_t waiting;
	uint32_t waiting_for_gpus;
};

/* Adds an event if Slurm would refuse the job. */
void screen_job(const struct planned_job *job);

/* It is next seen by follow_jobs(). */
void submit_job(const struct planned_job *planned);

/* Ends the jobs whose run is over. True if that, or any other time that has come, may let
 * another job start. */
bool end_due_jobs(void);

/* Notes what the controller has started, suspended or preempted. True if resources came free. */
bool follow_jobs(void);

/* When end_due_jobs() next has something to do, or NEVER. */
int64_t next_due_time(void);

struct queue_counts queue_counts(void);

#endif
