/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --exclusive=topo and ExclusiveTopo. */
#ifndef BERTH_SLURM_EXCLUSIVE_TOPO_H
#define BERTH_SLURM_EXCLUSIVE_TOPO_H

#include "slurm/compat/release.h"

/* Whether the job may start only on units of its topology that no other job is on. */
bool needs_empty_units(const job_record_t *job);
/* Whether other jobs are kept off its units while it runs. If so, the index has those units. */
bool closes_units(const job_record_t *job);
/* For when the index is made anew. */
void exclusive_units_forget(void);

#endif
