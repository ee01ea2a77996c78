/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counts and logs the differences between stock and Berth. */
#ifndef BERTH_SLURM_SHADOW_REPORT_H
#define BERTH_SLURM_SHADOW_REPORT_H

#include "slurm/shadow/difference.h"

/* Does so once for each job and kind. The log gets only so many lines a minute. */
void report_difference(const struct difference *difference);

#endif
