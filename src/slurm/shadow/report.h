/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counts and logs the differences between stock and Berth. */
#ifndef BERTH_SLURM_SHADOW_REPORT_H
#define BERTH_SLURM_SHADOW_REPORT_H

#include "slurm/shadow/difference.h"

/* Whether a further difference of this kind would add nothing to what is known of the job. */
bool is_reported(const job_record_t *job, enum stats_disagreement kind);
/* Does so once for each job and kind. The log gets only so many lines a minute. */
void report_difference(const struct difference *difference);

#endif
