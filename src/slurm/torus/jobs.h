/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The jobs in blocks. */
#ifndef BERTH_SLURM_TORUS_JOBS_H
#define BERTH_SLURM_TORUS_JOBS_H

#include "slurm/torus/machine.h"

/* The jobs that wait for a boot. Each has raised its count of running prologs. */
struct held_jobs {
	uint32_t *ids;
	uint32_t count;
};

/* Records a job in the block `chosen`, or if NULL its labelled one. True if the table changed. */
bool record_job(const struct torus_machine *machine, struct held_jobs *held, job_record_t *job,
		const struct berth_placement *chosen);

/* Takes the job out of the table, and off hold. True if the table changed. */
bool forget_job(const struct torus_machine *machine, struct held_jobs *held, job_record_t *job);

/* False unless the job runs in a block that this site has. */
bool block_of(const struct torus_machine *machine, const job_record_t *job,
	      struct berth_placement *placement);

/* Tells each job of its failed cnodes, since its steps may be unable to read the state file. */
void show_failures(const struct torus_machine *machine);

/* Lets go of those whose blocks have booted. */
void let_jobs_start(const struct torus_machine *machine, struct held_jobs *held);

/* Leaves it empty. */
void held_jobs_free(struct held_jobs *held);

#endif
