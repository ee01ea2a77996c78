/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/trial.h"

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

bool trial_fits(const struct job_trial *trial, const struct berth_request *request,
		enum berth_question question)
{
	struct berth_query query = trial_query(trial, question);
	struct berth_decision decision;

	query.request = request;
	return berth_decide(trial->live->cluster, &query, &decision) == BERTH_OK;
}
