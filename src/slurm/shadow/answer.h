/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What one side has answered to a test, in terms that can be compared. */
#ifndef BERTH_SLURM_SHADOW_ANSWER_H
#define BERTH_SLURM_SHADOW_ANSWER_H

#include "slurm/job_test/call.h"

/* What a job is charged for, on all its nodes together. */
struct bill {
	uint64_t cpus;
	uint64_t memory; /* MB */
	uint64_t gres;	 /* of every kind that it asks for */
};

/* If `code` is an error, the rest is empty. */
struct answer {
	int code;
	bitstr_t *nodes; /* the test's own */
	uint32_t victims;
	time_t start; /* for SELECT_MODE_WILL_RUN; no earlier than the test allows */
	bool starts;  /* at once, on the job's job_resrcs; and so has a bill */
	struct bill bill;
};

/* Reads the answer to a test that has just returned `code`. */
struct answer read_answer(const struct job_test *test, int code);
/* How many an entry of gres_list_req has been given on one of the chosen nodes. */
uint64_t gres_given(const gres_job_state_t *state, uint32_t node);
/* Whether both start the job, and charge it the same. */
bool have_same_bill(const struct answer *one, const struct answer *other);

#endif
