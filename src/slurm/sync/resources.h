/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Converts between an allocation and Slurm's job_resources. */
#ifndef BERTH_SLURM_RESOURCES_H
#define BERTH_SLURM_RESOURCES_H

#include "slurm/compat/release.h"

#include <berth/cluster.h>

/* Whether the job has job_resources that can be read. */
bool has_resources(const job_record_t *job);
/* New job_resources, for Slurm to free. The caller sets ncpus, node_req and whole_node. */
job_resources_t *make_resources(const struct berth_allocation *allocation, uint16_t select_type,
				uint16_t threads_per_core);
/* What the index should have for a job that has resources. It lasts until the next call. */
struct berth_allocation allocation_of(const job_record_t *job);
/* Frees the last result of allocation_of(). */
void resources_free(void);

#endif
