/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Changes what a running job holds, in its record and in the index. */
#ifndef BERTH_SLURM_RESIZE_H
#define BERTH_SLURM_RESIZE_H

#include "slurm/compat/release.h"

/* Takes a node from the job, if it has that node. Gives a Slurm code. */
int job_drop_node(job_record_t *job, const node_record_t *node);
/* Gives all that `from` holds to `to`. On an error, neither is changed. */
int job_merge(job_record_t *from, job_record_t *to);
/* Lowers the job's memory on each node to its pn_min_memory. Takes lock_index(). */
void job_reduce_memory(job_record_t *job);

#endif
