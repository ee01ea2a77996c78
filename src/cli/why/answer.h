/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints the whole answer for one job. */
#ifndef BERTH_CLI_WHY_ANSWER_H
#define BERTH_CLI_WHY_ANSWER_H

#include "cli/why/submission.h"

/* Explains a job that has been submitted, or says that it is not waiting. */
void answer_for_record(struct live *live, const slurm_job_info_t *record);

/* Also asks the controller, as sbatch --test-only does, about what lies outside selection. */
void answer_for_submission(struct live *live, struct submission *submission);

#endif
