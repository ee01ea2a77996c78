/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The fields of a job that a test writes, and that only some releases have. */
#ifndef BERTH_SLURM_COMPAT_JOB_COPY_H
#define BERTH_SLURM_COMPAT_JOB_COPY_H

#include "slurm/compat/release.h"

/* Makes a record that was copied by assignment share none of them with the original. */
void detach_later_fields(job_record_t *copy);
/* Frees what such a copy has in them. */
void free_later_fields(job_record_t *copy);

#endif
