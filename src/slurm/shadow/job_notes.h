/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the shadow plugin remembers of a job, since it may write nothing in the record. */
#ifndef BERTH_SLURM_SHADOW_JOB_NOTES_H
#define BERTH_SLURM_SHADOW_JOB_NOTES_H

#include "slurm/compat/release.h"

struct job_note {
	uint32_t job_id;
	uint32_t learnt;   /* for plugin_hooks->learnt_mark */
	uint32_t reported; /* a bit for each sort of difference that has been counted */
};

/* The job's note; an empty one if it has none, or if a much later job has taken its place. */
struct job_note *note_of(const job_record_t *job);

#endif
