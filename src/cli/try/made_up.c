/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/made_up.h"

#include <stdlib.h>
#include <sys/param.h>

#include "cli/support.h"

#define JOBS_PER_NODE 30
#define MIN_JOBS 200
#define MAX_JOBS 3000
#define NODES_PER_WIDTH 100 /* larger partitions get wider jobs instead of more */
#define LONGEST_MINUTES (24 * 60)

struct maker {
	const struct partition *partition;
	struct node_size model; /* the node that the job is to suit */
	unsigned short seed[3];
};

static uint32_t below(struct maker *maker, size_t limit)
{
	return (uint32_t)((size_t)nrand48(maker->seed) % limit);
}

static uint32_t choose_width(struct maker *maker)
{
	static const uint32_t widths[] = { 1, 1, 1, 2, 2, 4, 4, 8, 16 };
	const struct partition_limits *limits = &maker->partition->limits;
	uint32_t width = widths[below(maker, COUNT_OF(widths))];

	width *= MAX(1, limits->nnodes / NODES_PER_WIDTH);
	width = MIN(width, count_nodes(maker->partition, maker->model) / 3);
	return MAX(MAX(1, limits->min_job_nodes), MIN(width, limits->max_job_nodes));
}

/* Returns how many nodes' worth it uses. */
static double make_size(struct maker *maker, struct job_size *size)
{
	const struct partition_limits *limits = &maker->partition->limits;
	uint32_t cpus = MAX(1, MIN(maker->model.cpus, limits->max_cpus_per_node));
	uint32_t gpus = maker->model.gpus, width = choose_width(maker);
	uint32_t memory_share = MIN(maker->model.megabytes / MAX(1, maker->model.cpus),
				    limits->max_megabytes_per_cpu);
	bool is_whole = below(maker, 4) == 0 || limits->exclusive || limits->min_job_nodes > 1;

	size->nodes = is_whole ? width : 1;
	size->megabytes_per_cpu = memory_share / 4 * (1 + below(maker, 4));
	if (gpus) { /* a task for each GPU, some with more than their share of CPUs */
		uint32_t wanted = below(maker, 2) ? 2 : 1, halves = 1 + below(maker, 3);
		uint32_t each = is_whole ? gpus : MIN(gpus, wanted);

		size->tasks = MIN(each, cpus) * size->nodes;
		size->gpus = each * size->nodes;
		size->cpus_per_task = MAX(1, MIN(cpus / each, cpus / gpus * halves / 2));
		return (double)size->gpus / gpus;
	}
	size->tasks = is_whole ? width * cpus : 1;
	size->cpus_per_task = is_whole ? 1 : MAX(1, cpus >> (1 + below(maker, 3)));
	return (double)size->tasks * size->cpus_per_task / MAX(1, maker->model.cpus);
}

/* Returns its work, in nodes times seconds. */
static double make_job(struct maker *maker, const struct cluster *cluster, struct job *job)
{
	const struct partition *partition = maker->partition;
	uint32_t longest = MIN(partition->limits.max_minutes, LONGEST_MINUTES);
	uint32_t minutes = longest >> below(maker, 6);

	maker->model = cluster->nodes[partition->nodes[below(maker, partition->limits.nnodes)]];
	job->request.partition = partition->name;
	job->request.size.minutes = MAX(1, minutes);
	job->run_seconds = job->request.size.minutes * (6 + below(maker, 54));
	job->submit = UNKNOWN_TIME;
	return make_size(maker, &job->request.size) * job->run_seconds;
}

/* Each chosen partition's part of the nodes, where a node is divided among those that have it. */
static double *divide_nodes(const struct cluster *cluster, double *total)
{
	double *parts = allocated(calloc(cluster->npartitions, sizeof(*parts)));
	uint32_t *owners = allocated(calloc(cluster->nnodes, sizeof(*owners)));
	const struct partition *partitions = cluster->partitions;

	for (size_t i = 0; i < cluster->npartitions; i++)
		for (uint32_t j = 0; partitions[i].is_chosen && j < partitions[i].limits.nnodes;
		     j++)
			*total += owners[partitions[i].nodes[j]]++ == 0;
	for (size_t i = 0; i < cluster->npartitions; i++)
		for (uint32_t j = 0; partitions[i].is_chosen && j < partitions[i].limits.nnodes;
		     j++)
			parts[i] += 1.0 / owners[partitions[i].nodes[j]];
	free(owners);
	return parts;
}

void make_up_jobs(struct jobs *jobs, const struct cluster *cluster)
{
	struct maker maker = { .seed = { 1, 2, 3 } };
	double nodes = 0, *parts = divide_nodes(cluster, &nodes);
	double *busy_seconds = allocated(calloc(cluster->npartitions, sizeof(*busy_seconds)));
	size_t count = MIN(MAX_JOBS, MAX(MIN_JOBS, (size_t)nodes * JOBS_PER_NODE));

	while (jobs->count < count) {
		struct job *job = APPEND(jobs->list, jobs->count);
		size_t idlest = cluster->npartitions;

		for (size_t i = 0; i < cluster->npartitions; i++)
			if (parts[i] > 0 && (idlest == cluster->npartitions ||
					     busy_seconds[i] < busy_seconds[idlest]))
				idlest = i;
		maker.partition = &cluster->partitions[idlest];
		job->order = jobs->count;
		busy_seconds[idlest] += make_job(&maker, cluster, job) / parts[idlest];
	}
	free(busy_seconds);
	free(parts);
}
