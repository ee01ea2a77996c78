/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/trial.h"

#include <sys/param.h>

#define MINUTES_IN_A_YEAR (365 * 24 * 60)

struct berth_query trial_query(const struct job_trial *trial, enum berth_question question)
{
	return (struct berth_query){
		.question = question,
		.request = &trial->request,
		.candidates = question == BERTH_EVER ? trial->eligible : trial->open,
		.from = BERTH_AT_ONCE,
		.until = UNKNOWN_END - 1,
		.overlay = berth_overlay_of_cores(trial->partly_reserved, trial->reserved_cores),
	};
}

time_t trial_seconds(const struct job_trial *trial)
{
	return 60 * (time_t)MIN(trial->minutes, MINUTES_IN_A_YEAR);
}

bool trial_qos_has(const struct job_trial *trial, uint32_t flags)
{
	return trial->owner.qos && trial->owner.qos->flags & flags;
}
