/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/filler.h"

#include <string.h>
#include <sys/param.h>

#include "cli/support.h"

#define FILLER_JOBS 16
#define MAX_FILLER_JOBS 256 /* where the partition's MaxNodes keeps them narrow */

/* An estimate, by CPUs alone, of the nodes that the first `count` jobs take. */
static double nodes_needed(const struct jobs *jobs, size_t count, const struct partition *partition)
{
	uint64_t node_cpus = 1;
	double nodes = 0;

	for (size_t i = 0; i < partition->nnodes; i++)
		node_cpus = MAX(node_cpus, partition->nodes[i].cpus);
	for (size_t i = 0; i < count; i++) {
		const struct request *request = &jobs->list[i].request;
		uint64_t cpus = (uint64_t)MAX(request->tasks, request->nodes) *
				MAX(1, request->cpus_per_task);

		if (request->exclusive || partition->exclusive)
			cpus = MAX(roundup(cpus, node_cpus), request->nodes * node_cpus);
		nodes += (double)cpus / (double)node_cpus;
	}
	return nodes;
}

struct filler add_filler(struct jobs *jobs, const struct partition *partition)
{
	size_t starting = jobs->count - jobs->count / 10;
	double needed = nodes_needed(jobs, starting, partition) + 1;
	uint32_t spare = (uint32_t)MAX(0, (double)partition->nnodes - needed);
	uint32_t width = MIN(howmany(spare, FILLER_JOBS), partition->max_job_nodes);
	uint32_t longest = MAX(1, MIN(partition->max_minutes, 12 * 60));
	struct filler filler = { 0 };

	for (width = MAX(width, partition->min_job_nodes); filler.jobs < MAX_FILLER_JOBS;
	     filler.jobs++) {
		uint32_t nodes = MIN(width, spare - (uint32_t)filler.nodes);

		if (nodes < MAX(1, partition->min_job_nodes))
			break;
		(void)APPEND(jobs->list, jobs->count);
		memmove(jobs->list + 1, jobs->list, (jobs->count - 1) * sizeof(*jobs->list));
		jobs->list[0] = (struct job){
			.request = { .nodes = nodes, .megabytes_per_node = 1, .exclusive = 1 },
			.minutes = longest - longest / FILLER_JOBS * (filler.jobs % FILLER_JOBS),
		};
		filler.nodes += nodes;
	}
	return filler;
}
