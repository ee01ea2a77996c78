/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/made_up.h"

#include <stdlib.h>
#include <sys/param.h>

#include "cli/support.h"

#define QUEUED_JOBS 200
#define NODES_PER_WIDTH 600 /* larger partitions get wider jobs instead of more */

struct maker {
	const struct partition *partition;
	unsigned short seed[3];
};

static uint32_t below(struct maker *maker, size_t limit)
{
	return (uint32_t)((size_t)nrand48(maker->seed) % limit);
}

static uint32_t count_at_least(const struct partition *partition, const struct node *model)
{
	uint32_t count = 0;

	for (size_t i = 0; i < partition->nnodes; i++) {
		const struct node *node = &partition->nodes[i];

		count += node->cpus >= model->cpus && node->megabytes >= model->megabytes &&
			 node->gpus >= model->gpus;
	}
	return count;
}

static uint32_t choose_width(struct maker *maker, const struct node *model)
{
	static const uint32_t widths[] = { 1, 1, 2, 2, 4, 8 };
	const struct partition *partition = maker->partition;
	uint32_t width = widths[below(maker, COUNT_OF(widths))];

	width *= MAX(1, (uint32_t)partition->nnodes / NODES_PER_WIDTH);
	width = MIN(width, count_at_least(partition, model) / 4);
	return MAX(1, MIN(width, partition->max_job_nodes));
}

/* A request that suits one of the nodes. Returns how many nodes' worth it uses. */
static double make_request(struct maker *maker, struct request *request)
{
	const struct partition *partition = maker->partition;
	const struct node *model = &partition->nodes[below(maker, partition->nnodes)];
	uint32_t part_of_node = MAX(1, model->cpus >> (1 + below(maker, 4)));
	uint32_t memory_share =
		MIN(model->megabytes / model->cpus, partition->max_megabytes_per_cpu);
	uint32_t width = choose_width(maker, model);
	uint32_t kind = below(maker, 4);

	request->megabytes_per_cpu = memory_share / 4 * (1 + below(maker, 3));
	if (partition->min_job_nodes > 1 || (!model->gpus && kind == 0)) { /* whole nodes */
		request->nodes = MAX(width, partition->min_job_nodes);
		request->tasks = request->nodes * model->cpus;
		request->cpus_per_task = 1;
	} else if (model->gpus) { /* a task for each GPU */
		request->nodes = 1;
		request->tasks = request->gpus = MIN(model->gpus, 1U << below(maker, 3));
		request->cpus_per_task = MAX(1, model->cpus / model->gpus / 2);
	} else if (kind == 1) { /* tasks wherever they fit */
		request->tasks = width * part_of_node;
		request->cpus_per_task = 1;
	} else { /* threads on one node */
		request->tasks = 1;
		request->cpus_per_task = part_of_node;
	}
	return (double)request->tasks * request->cpus_per_task / model->cpus;
}

static double add_job(struct maker *maker, struct jobs *jobs)
{
	struct job *job = APPEND(jobs->list, jobs->count);
	uint32_t longest = MAX(1, MIN(maker->partition->max_minutes, 12 * 60));

	job->minutes = longest - below(maker, longest - longest / 12);
	return make_request(maker, &job->request);
}

void make_up_jobs(struct jobs *jobs, const struct partition *partition)
{
	struct maker maker = { .partition = partition, .seed = { 1, 2, 3 } };
	double nodes_left = (double)partition->nnodes;

	while (nodes_left > 0)
		nodes_left -= add_job(&maker, jobs);
	for (int i = 0; i < QUEUED_JOBS; i++)
		add_job(&maker, jobs);
}
