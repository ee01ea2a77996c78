/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Shows the packing policy each real job, once. */
#ifndef BERTH_SLURM_LEARN_H
#define BERTH_SLURM_LEARN_H

#include "slurm/compat/release.h"

#include <berth/decide.h>

/* Passes on the request, with the nodes that it could use, unless this index has seen the job. */
void learn_job(job_record_t *job, const struct berth_request *request);
/* Likewise for a job that is not being tested, when the index has been made anew. */
void learn_again(job_record_t *job);

#endif
