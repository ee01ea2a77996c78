/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the tasks and GRES of a job that is being submitted say of its number of nodes. */
#ifndef BERTH_SLURM_TORUS_SUBMITTED_SIZE_H
#define BERTH_SLURM_TORUS_SUBMITTED_SIZE_H

#include "slurm/torus/machine.h"

/* The fewest of the partition's torus nodes that could hold them. */
uint32_t fewest_nodes_for(const struct torus_machine *machine, const part_record_t *partition,
			  const job_desc_msg_t *job);

/* The most nodes that Slurm would give the job. */
uint32_t most_nodes_for(const job_desc_msg_t *job);

/* Raises its counts of tasks, CPUs and GRES, so that each of so many nodes can have one. */
void raise_counts(job_desc_msg_t *job, uint32_t nodes);

#endif
