/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cores of jobs that PreemptExemptTime protects from suspension. */
#ifndef BERTH_SLURM_EXEMPTION_H
#define BERTH_SLURM_EXEMPTION_H

#include "slurm/compat/release.h"

/* Adds the cores of a job that has just started, if it is protected. */
void note_exemption(job_record_t *job);
/* The protected cores, of the whole cluster end to end; or NULL. */
bitstr_t *exempt_cores(time_t now);
/* Frees them, so that the next call looks at every job. */
void exemption_forget(void);

#endif
