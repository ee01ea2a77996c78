/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's request, in sbatch's words. */
#ifndef BERTH_SLURM_SHADOW_OPTIONS_TEXT_H
#define BERTH_SLURM_SHADOW_OPTIONS_TEXT_H

#include "slurm/compat/release.h"

/* The options that bear on its nodes, with the site's defaults filled in. The caller xfrees it. */
char *options_text(const job_record_t *job, const struct berth_job_record *record);

#endif
