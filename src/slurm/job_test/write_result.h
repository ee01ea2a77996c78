/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes a decision where Slurm looks for it. */
#ifndef BERTH_SLURM_WRITE_RESULT_H
#define BERTH_SLURM_WRITE_RESULT_H

#include "slurm/job_test/call.h"
#include "slurm/sync/request.h"

#include <berth/decide.h>

/* Whether limits on GRES will be checked against an answer that starts nothing. */
bool limits_need_gres(const job_record_t *job);
/* Fills in the test's nodes and victims, and the job. True if Slurm will now signal victims. */
bool write_result(const struct job_test *test, const struct job_request *asked,
		  const struct berth_decision *decision);

#endif
