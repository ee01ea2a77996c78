/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts a job in the mirror's terms. */
#ifndef BERTH_SLURM_ALPS_DESCRIBE_H
#define BERTH_SLURM_ALPS_DESCRIBE_H

#include <berth/basil_conf.h>
#include <berth/basil_mirror.h>

#include "slurm/compat/release.h"

/* The job must have nodes. The caller passes the hosts to xfree(). */
struct berth_mirror_job describe_job(const job_record_t *job, const struct berth_cray_conf *conf);

#endif
