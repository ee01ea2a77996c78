/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "rules/size.h"

#include <sys/param.h>

static bool since(const struct berth_job_record *job, uint16_t year, uint16_t month)
{
	return job->conf.release >= BERTH_RELEASE(year, month);
}

static uint32_t cpus_per_task(const struct berth_job_record *job)
{
	return MAX(job->cpus_per_task, 1);
}

bool berth_rules_cpus_follow_gres(const struct berth_job_record *job)
{
	for (uint32_t i = 0; i < job->gres_count; i++)
		if (job->gres[i].cpus_each)
			return true;
	return false;
}

static bool tasks_follow_gres(const struct berth_job_record *job)
{
	for (uint32_t i = 0; i < job->gres_count; i++)
		if (job->gres[i].per_task || job->gres[i].tasks_each)
			return true;
	return false;
}

uint32_t berth_rules_most_nodes(const struct berth_job_record *job)
{
	/* With --ntasks-per-node, a later srun makes its step as large as the job. */
	if (!job->num_tasks || (job->ntasks_per_node && since(job, 24, 11)))
		return UINT32_MAX;
	return MAX(job->num_tasks, job->min_nodes);
}

/* For -C 'a*2' Slurm first asks for those nodes alone, with a CPU on each. */
static bool asks_for_a_part(const struct berth_job_record *job)
{
	return job->flags & BERTH_JOB_COUNTS_FEATURES && job->min_cpus == job->min_nodes;
}

/* Whether --ntasks-per-node is what each node gets, or only the most that it may. */
static bool fills_each_node(const struct berth_job_record *job)
{
	if (!job->ntasks_per_node)
		return false;
	return !(job->flags & BERTH_JOB_NTASKS_SET) || !since(job, 24, 11) || since(job, 25, 11);
}

/* Slurm also works pn_min_cpus out from the tasks, and then it is no floor of its own. */
static uint32_t floor_of_cpus(const struct berth_job_record *job)
{
	return job->pn_min_cpus > MAX(job->ntasks_per_node, 1) * cpus_per_task(job)
		       ? job->pn_min_cpus
		       : 0;
}

static uint32_t tasks_of(const struct berth_job_record *job)
{
	if (asks_for_a_part(job) || fills_each_node(job))
		return 0;
	if (job->flags & BERTH_JOB_OVERCOMMIT || tasks_follow_gres(job) ||
	    (job->num_tasks && job->flags & BERTH_JOB_NTASKS_SET))
		return job->num_tasks;
	/* A count of CPUs stands for tasks, unless GRES or a floor account for it. */
	if (berth_rules_cpus_follow_gres(job) ||
	    job->min_cpus <= (uint64_t)floor_of_cpus(job) * job->min_nodes)
		return job->num_tasks;

	uint32_t tasks = howmany((uint64_t)job->min_cpus, cpus_per_task(job));

	return job->num_tasks || tasks > job->min_nodes ? MAX(job->num_tasks, tasks) : 0;
}

void berth_rules_size(const struct berth_job_record *job, struct berth_request *request)
{
	uint32_t most = berth_rules_most_nodes(job);

	request->tasks = tasks_of(job);
	request->demand.min_cpus = floor_of_cpus(job);
	request->min_nodes = job->min_nodes;
	request->wanted_nodes = job->req_nodes;
	request->max_nodes =
		most < (job->max_nodes ? job->max_nodes : UINT32_MAX) ? most : job->max_nodes;
	if (fills_each_node(job))
		request->min_nodes = MAX(job->min_nodes,
					 howmany((uint64_t)job->num_tasks, job->ntasks_per_node));
	if (job->flags & BERTH_JOB_SPREAD && since(job, 25, 5))
		request->flags |= BERTH_SPREAD_TASKS;
}
