/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The record of a job's segments, from which switch/nvidia_imex gives each a channel. */
#ifndef BERTH_SLURM_SEGMENTS_H
#define BERTH_SLURM_SEGMENTS_H

#include "slurm/compat/release.h"

#include <berth/cluster.h>

/* Replaces any record from an earlier try or run. The allocation must be the last decided. */
void record_segments(job_record_t *job, const struct berth_allocation *allocation);

#endif
