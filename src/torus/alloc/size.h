/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Works out how large a job is, for the plugin, its job_submit companion and the command. */
#ifndef BERTH_TORUS_ALLOC_SIZE_H
#define BERTH_TORUS_ALLOC_SIZE_H

#include <berth/request.h>
#include <berth/torus_site.h>

/* What a job says of its size, beside its spec. Zero means "not said". */
struct berth_job_size {
	uint32_t nodes;
	uint32_t tasks; /* only if the user gave the number */
	uint32_t cpus;
	uint32_t cpus_per_task; /* 0 if the job overcommits */
	uint32_t midplane_cpus;
	bool whole_nodes; /* it must not get part of a midplane */
};

struct berth_block_need {
	uint32_t nodes;	 /* the fewest; no block need have just that many */
	uint32_t cnodes; /* rounded up, if the job is smaller than a midplane; else 0 */
};

/* A geometry stands in for a number of nodes. On midplanes, cnodes and tasks can raise that. */
struct berth_block_need berth_size_job(const struct berth_site *site,
				       const struct berth_block_spec *spec,
				       const struct berth_job_size *job);

/* Cuts a default for a whole node's memory, or for all of it, to the share of so many cnodes. */
void berth_share_memory(struct berth_demand *demand, uint32_t cnodes, uint64_t midplane_memory);

#endif
