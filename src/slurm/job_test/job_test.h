/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Answers select_p_job_test(): now, ever, or when. */
#ifndef BERTH_SLURM_JOB_TEST_H
#define BERTH_SLURM_JOB_TEST_H

#include "slurm/job_test/call.h"

/* Gives a Slurm code, and on success writes the answer into the job. Takes lock_index(). */
int job_test(struct job_test *test);
/* Frees what is kept from one test to the next. */
void job_test_free(void);

#endif
