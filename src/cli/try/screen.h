/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the jobs that both plugins accept, by offering them each distinct request once. */
#ifndef BERTH_CLI_TRY_SCREEN_H
#define BERTH_CLI_TRY_SCREEN_H

#include "cli/try/controller.h"
#include "cli/try/workload.h"

struct screen {
	struct jobs requests; /* one job for each, in order of first arrival */
	size_t *request_of;   /* for each of the workload's jobs */
	struct answer {
		int error; /* Slurm's code, or 0 */
		bool is_berths_alone;
	} * answers;
	size_t answered; /* how many requests every controller got to */
};

/* Lists the distinct requests. */
void screen_open(struct screen *screen, const struct jobs *jobs);

/* Reads the answers of a controller that has ended. Stock's come before Berth's. */
void screen_read(struct screen *screen, const struct controller *controller, bool is_berth);

/* Removes and counts the jobs that were refused or not reached, and frees the screen. */
void screen_apply(struct screen *screen, struct workload *workload, struct tally *refused_by_berth);

#endif
