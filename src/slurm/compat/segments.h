/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The record of a job's segments, from which switch/nvidia_imex gives each a channel. */
#ifndef BERTH_SLURM_SEGMENTS_H
#define BERTH_SLURM_SEGMENTS_H

#include "slurm/compat/release.h"

#include <berth/cluster.h>

/* Replaces any record from an earlier try or run. Segments count from 1; 0 is for none. */
void record_segments(job_record_t *job, const struct berth_allocation *allocation,
		     uint32_t (*segment_of)(uint32_t share));

#endif
