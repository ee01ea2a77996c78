/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job that is waiting. */
#ifndef BERTH_CLI_WHY_RECORD_H
#define BERTH_CLI_WHY_RECORD_H

#include "cli/why/submission.h"

/* Works out from its record what it was submitted with. */
void submission_from_record(struct submission *submission, const slurm_job_info_t *record);

#endif
