/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asks the controller about a job, as sbatch --test-only does. Each question uses up a job id. */
#ifndef BERTH_CLI_WHY_CONTROLLER_H
#define BERTH_CLI_WHY_CONTROLLER_H

#include "cli/why/trial.h"

struct reply {
	int refusal;	 /* its error, or 0 */
	char *nodes;	 /* the first that will be free for the job; NULL if it gives none */
	char *partition; /* likewise */
	bool at_once;	 /* they are free now, and no job in the partition comes first */
	bool preempts;
	time_t start; /* when they are free, plus the work of the jobs ahead in the partition */
};

/* The reply is empty if the job is another user's, and the caller may not ask for others. Exits if
 * the controller gives no answer. */
struct reply ask_controller(const struct live *live, const job_desc_msg_t *job);

/* Asks about the trial's job in its partition, with only those nodes to choose from. */
struct reply ask_about_nodes(const struct job_trial *trial, const uint64_t *nodes);

/* Whether a test can get that error for nodes that are down or reserved, where a job would wait. */
bool may_be_passing(int refusal);

/* Whether Slurm refuses a job with that error only for the time being. */
bool is_temporary(int refusal);

/* Frees its texts. */
void reply_free(struct reply *reply);

#endif
