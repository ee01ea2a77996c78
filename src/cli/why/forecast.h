/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether the next scheduling cycle would start a job in one partition, and if not why not. */
#ifndef BERTH_CLI_WHY_FORECAST_H
#define BERTH_CLI_WHY_FORECAST_H

#include "cli/why/turn.h"

/* What could never be, however long the job waited; or else nothing. */
struct finding check_possible(const struct job_trial *trial);

/* The whole finding, by what libslurm shows. The room and the set are there if it is for now. */
struct outcome forecast(struct queue *queue, const struct job_trial *trial,
			const struct position *position);

/* Whether it would be given room now, however the doubts fall out. Quicker than forecast(). */
bool starts_for_sure(struct queue *queue, const struct job_trial *trial,
		     const struct position *position);

/* Whether it would have room now, if there were no queue and no limits. */
bool has_room(struct queue *queue, const struct job_trial *trial, const struct position *position);

#endif
