/* SPDX-License-Identifier: GPL-2.0-or-later */
/* When running jobs are expected to end. */
#ifndef BERTH_SLURM_ENDS_H
#define BERTH_SLURM_ENDS_H

#include "slurm/compat/release.h"

/* Brings the index's end times up to date for a test of this job: Slurm moves them unannounced. */
void refresh_ends(const job_record_t *tested, time_t now);
/* A job's end, as of the last refresh. Only for a reservation can it lie in the past. */
int64_t end_of(void *record);

#endif
