/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's request, as the controller would read it. */
#ifndef BERTH_CLI_WHY_REQUEST_H
#define BERTH_CLI_WHY_REQUEST_H

#include "cli/why/trial.h"

/* Fills in the record, the request and the GRES of the trial. */
void read_job_request(struct job_trial *trial);

#endif
