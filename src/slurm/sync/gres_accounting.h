/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's own count of the GRES in use, which steps and reports go by. */
#ifndef BERTH_SLURM_GRES_ACCOUNTING_H
#define BERTH_SLURM_GRES_ACCOUNTING_H

#include "slurm/compat/release.h"

/* Counts the job's GRES as in use on its nodes, and fills gres_list_alloc if it has none yet. */
void charge_gres(job_record_t *job);
/* Counts them as free again: on one node, or on all if that is NULL. */
void release_gres(job_record_t *job, const node_record_t *only);

#endif
