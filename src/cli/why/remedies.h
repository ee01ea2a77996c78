/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Words for the changes that would let a job fit. */
#ifndef BERTH_CLI_WHY_REMEDIES_H
#define BERTH_CLI_WHY_REMEDIES_H

#include "cli/why/trial.h"

struct advice {
	enum berth_question question; /* that the job failed */
	bool held_back;		      /* by something that no such change would cure */
	bool says_gpus_per_node;
};

/* Prints the smallest such changes, if there are any. */
void tell_remedies(const struct job_trial *trial, const struct advice *advice);

#endif
