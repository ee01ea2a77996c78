/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Requests to the private controller, through libslurm. */
#ifndef BERTH_CLI_TRY_CLIENT_H
#define BERTH_CLI_TRY_CLIENT_H

#include <stdbool.h>

#include "cli/try/jobs.h"
#include "cli/try/sandbox.h"

/* The controller's own figures, as sdiag shows them. */
struct statistics {
	uint32_t jobs_started; /* by either scheduler */
	uint32_t passes;       /* of the main scheduler */
	double longest_pass_seconds;
	uint32_t backfill_cycles;
	uint32_t backfilled_jobs;
	uint32_t backfill_depth; /* of the last cycle */
	double backfill_seconds; /* likewise */
};

/* Comes before the rest, and serves every controller in the sandbox. */
void client_init(const struct sandbox *sandbox);

/* Exits with "cannot <action>" if a call to libslurm has failed. */
void client_check(int result, const char *action);

/* Returns NULL if the job was accepted, or else Slurm's reason, which is never freed. */
const char *client_submit(const struct job *job, char *partition);

void client_open_partition(char *partition);

/* Returns once every node is booting, and so counts as ready for a job. */
void client_power_up_nodes(void);

struct statistics client_statistics(void);
void client_reset_statistics(void);

#endif
