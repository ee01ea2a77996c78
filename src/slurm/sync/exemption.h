/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cores of jobs that PreemptExemptTime protects from suspension. */
#ifndef BERTH_SLURM_EXEMPTION_H
#define BERTH_SLURM_EXEMPTION_H

#include "slurm/compat/release.h"

#include <berth/core_array.h>

/* Both are NULL if no core is protected. */
struct exempt_cores {
	const uint64_t *nodes; /* that have any */
	const struct berth_core_array *cores;
};

/* Adds the cores of a job that has just started, if it is protected. */
void note_exemption(job_record_t *job);
/*
 * Gives the protected cores, which last until the index is made anew. False if memory is short.
 * Both calls void the last result of allocation_of().
 */
bool find_exempt_cores(time_t now, struct exempt_cores *found);
/* Frees them, so that the next call looks at every job. */
void exemption_forget(void);

#endif
