/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's block, as it stands in the job's own record. */
#ifndef BERTH_SLURM_TORUS_LABEL_H
#define BERTH_SLURM_TORUS_LABEL_H

#include <berth/torus_table.h>

#include "slurm/compat/release.h"

/* Sets the BERTH_BLOCK variables and the comment, in place of any earlier ones. */
void label_job(const struct berth_site *site, job_record_t *job,
	       const struct berth_placement *placement);

/* Removes them. */
void unlabel_job(job_record_t *job);

/* Lists in a labelled job's comment those of its cnodes that have failed. */
void label_failures(const struct berth_block_table *table, job_record_t *job);

/* Says in the comment which block is planned for the job; or, with NULL, no longer does. */
void label_plan(const struct berth_site *site, job_record_t *job, const struct berth_block *block);

/* False if the job has no block, or none that this site has. */
bool read_label(const struct berth_site *site, const job_record_t *job,
		struct berth_placement *placement);

#endif
