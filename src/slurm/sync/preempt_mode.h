/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's PreemptMode, in libberth's terms. */
#ifndef BERTH_SLURM_PREEMPT_MODE_H
#define BERTH_SLURM_PREEMPT_MODE_H

#include "slurm/compat/release.h"

#include <berth/decide.h>

/* What preemption would do to a running job; BERTH_KEEP if it would free nothing. */
enum berth_eviction eviction_of(job_record_t *job);

#endif
