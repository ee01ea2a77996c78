/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "torus/alloc/size.h"

#include <sys/param.h>

static uint32_t cnodes_of(const struct berth_site *site, const struct berth_block_spec *spec,
			  const struct berth_job_size *job)
{
	uint64_t cpus = MAX((uint64_t)job->tasks * job->cpus_per_task, job->cpus);
	struct berth_cnode_request request = {
		.cnodes = spec->cnodes,
		.cpus = MIN(cpus, UINT32_MAX),
		.tasks = job->tasks,
		.cpus_per_cnode = job->midplane_cpus / BERTH_CNODES,
		.tasks_per_cnode = spec->tasks_per_cnode,
	};

	return berth_site_round_cnodes(site, berth_cnodes_requested(&request));
}

struct berth_block_need berth_size_job(const struct berth_site *site,
				       const struct berth_block_spec *spec,
				       const struct berth_job_size *job)
{
	if (!job->nodes && spec->geometry.rank)
		return (struct berth_block_need){ .nodes = berth_point_volume(&spec->geometry) };
	if (!site->midplane || (!spec->cnodes && !job->tasks))
		return (struct berth_block_need){ .nodes = job->nodes };

	uint32_t cnodes = cnodes_of(site, spec, job);
	uint32_t nodes = MAX(job->nodes, howmany(cnodes, BERTH_CNODES));
	bool small =
		cnodes < BERTH_CNODES && nodes == 1 && !spec->geometry.rank && !job->whole_nodes;

	return (struct berth_block_need){ .nodes = nodes, .cnodes = small ? cnodes : 0 };
}

void berth_share_memory(struct berth_demand *demand, uint32_t cnodes, uint64_t midplane_memory)
{
	uint64_t whole = demand->flags & BERTH_ALL_MEMORY ? midplane_memory : demand->memory;

	demand->flags &= ~BERTH_ALL_MEMORY;
	if (whole)
		demand->memory = whole * cnodes / BERTH_CNODES;
}
