/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's rules for reading a job's record as a request. */
#ifndef BERTH_RULES_REQUEST_H
#define BERTH_RULES_REQUEST_H

#include "rules/records.h"

/*
 * Fills in all but the sets of nodes and the limit on switches, which are the caller's. The
 * request points to the job's GRES, in which whatever does not count is cleared.
 */
void berth_rules_request(const struct berth_job_record *job, struct berth_request *request);

#endif
