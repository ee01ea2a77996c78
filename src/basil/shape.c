/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns a job into the numbers of its ReserveParams. */
#include <berth/basil.h>

#include <sys/param.h>

static uint64_t at_least_one(uint64_t number)
{
	return number ? number : 1;
}

static uint32_t cpus_per_unit(const struct berth_basil_job *job, struct berth_basil_dialect dialect,
			      const struct berth_basil_host *host)
{
	return dialect.minor >= 3 ? MIN(job->tasks_per_core, at_least_one(host->threads)) : 0;
}

uint32_t berth_basil_usable_cpus(const struct berth_basil_job *job,
				 struct berth_basil_dialect dialect, uint32_t host)
{
	const struct berth_basil_host *node = &job->hosts[host];
	uint32_t nppcu = cpus_per_unit(job, dialect, node);

	return at_least_one(nppcu ? node->cpus * nppcu / at_least_one(node->threads) : node->cpus);
}

static uint32_t tasks_per_node(const struct berth_basil_job *job)
{
	if (job->tasks_per_node)
		return job->tasks_per_node;
	return job->tasks ? (job->tasks - 1) / job->host_count + 1 : 1;
}

bool berth_basil_next_shape(const struct berth_basil_job *job, struct berth_basil_dialect dialect,
			    struct berth_basil_shape *shape)
{
	struct berth_basil_shape next = { .cpus = UINT32_MAX, .depth = 1 };
	uint64_t least_memory = 0;
	uint32_t nodes = 0;

	for (uint32_t i = 0; i < job->host_count; i++) {
		uint32_t cpus = berth_basil_usable_cpus(job, dialect, i);

		if (cpus <= shape->cpus || cpus > next.cpus)
			continue;
		if (cpus < next.cpus) {
			next.cpus = cpus;
			next.nppcu = 0;
			nodes = 0;
			least_memory = UINT64_MAX;
		}
		nodes++;
		next.nppcu = MAX(next.nppcu, cpus_per_unit(job, dialect, &job->hosts[i]));
		least_memory = MIN(least_memory, job->hosts[i].memory_mb);
	}
	if (!nodes)
		return false;

	next.nppn = next.cpus;
	if (job->sub_allocate) {
		next.depth = at_least_one(MIN(job->cpus_per_task, next.cpus));
		next.nppn = MIN(tasks_per_node(job), next.cpus / next.depth);
	}
	next.width = nodes * next.nppn;
	if (job->node_memory_mb)
		next.size_mb = at_least_one(MIN(job->node_memory_mb, least_memory) /
					    at_least_one(next.nppn));
	else if (job->tasks)
		next.size_mb = job->cpu_memory_mb;
	*shape = next;
	return true;
}
