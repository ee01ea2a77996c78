/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "rules/size.h"

#include <sys/param.h>

#include "rules/partition.h"

static bool since(const struct berth_job_record *job, uint16_t year, uint16_t month)
{
	return job->conf.release >= BERTH_RELEASE(year, month);
}

static uint32_t cpus_per_task(const struct berth_job_record *job)
{
	return MAX(job->cpus_per_task, 1);
}

/* Each count is nonzero if that of any of the job's GRES is. */
static inline struct berth_gres any_gres(const struct berth_job_record *job)
{
	struct berth_gres any = { 0 };

	for (uint32_t i = 0; i < job->gres_count; i++) {
		any.per_job |= job->gres[i].per_job;
		any.per_task |= job->gres[i].per_task;
		any.cpus_each |= job->gres[i].cpus_each;
		any.tasks_each |= job->gres[i].tasks_each;
	}
	return any;
}

bool berth_rules_cpus_follow_gres(const struct berth_job_record *job)
{
	return any_gres(job).cpus_each;
}

static bool counts_tasks(const struct berth_job_record *job)
{
	return job->num_tasks && job->flags & BERTH_JOB_NTASKS_SET;
}

static uint64_t cpus_of_tasks(const struct berth_job_record *job)
{
	return (uint64_t)job->num_tasks * cpus_per_task(job);
}

static bool has_policy(const struct berth_job_record *job)
{
	return job->flags & BERTH_JOB_SPREAD ||
	       berth_rules_least_loaded(&job->conf, &job->partition);
}

uint32_t berth_rules_most_nodes(const struct berth_job_record *job)
{
	/* With --ntasks-per-node, a later srun makes its step as large as the job. */
	if (!job->num_tasks || (job->ntasks_per_node && since(job, 23, 11) && !has_policy(job)))
		return UINT32_MAX;
	return MAX(job->num_tasks, job->min_nodes);
}

/* For -C 'a*2' Slurm first asks for those nodes alone, with a CPU on each. */
static bool asks_for_a_part(const struct berth_job_record *job)
{
	/* An overcommitted job always has a CPU for each node, and its tasks need no more. */
	return job->flags & BERTH_JOB_COUNTS_FEATURES && !(job->flags & BERTH_JOB_OVERCOMMIT) &&
	       job->min_cpus == job->min_nodes;
}

/* The controller may have counted CPUs for every task after all, and then the job gets them. */
static bool overcommits(const struct berth_job_record *job)
{
	if (job->flags & BERTH_JOB_ALWAYS_OVERCOMMITS)
		return true;
	return job->flags & BERTH_JOB_OVERCOMMIT &&
	       !(job->flags & BERTH_JOB_TRES_PER_TASK && job->num_tasks > job->min_nodes &&
		 job->min_cpus >= cpus_of_tasks(job));
}

/* srun counts tasks for the fewest nodes of a range, and later runs as many on each that it got. */
static bool step_may_outgrow_tasks(const struct berth_job_record *job)
{
	return !(job->flags & BERTH_JOB_BATCH) && job->max_nodes != job->min_nodes &&
	       job->num_tasks == (uint64_t)job->min_nodes * job->ntasks_per_node;
}

/* Whether each node gets CPUs for --ntasks-per-node tasks, though the job may have fewer. */
static bool fills_each_node(const struct berth_job_record *job)
{
	if (!job->ntasks_per_node || !counts_tasks(job))
		return job->ntasks_per_node;
	if (since(job, 24, 11) && !since(job, 25, 11) && !step_may_outgrow_tasks(job))
		return false;
	return job->pn_min_cpus >= job->ntasks_per_node * cpus_per_task(job);
}

/* Such a job must not get GRES for tasks that it does not have. On 22.05 its step may have them. */
static bool leaves_gres_unfilled(const struct berth_job_record *job)
{
	return since(job, 24, 11) && counts_tasks(job) && any_gres(job).per_task &&
	       (job->num_tasks % job->ntasks_per_node ||
		job->num_tasks / job->ntasks_per_node < job->min_nodes);
}

/*
 * For --mem above MaxMemPerCPU the controller raises pn_min_cpus: to what the memory calls for, or
 * to a node's part of the CPUs once each task has a whole number of them.
 */
static bool floor_is_for_memory(const struct berth_job_record *job)
{
	uint64_t cap = berth_rules_max_mem_per_cpu(&job->conf, &job->partition);

	if (!cap || job->flags & BERTH_JOB_MEM_PER_CPU || !job->min_nodes)
		return false;
	/* For --mem=0 it goes by the memory of a node, which the record does not tell. */
	if (!job->pn_min_memory)
		return job->flags & BERTH_JOB_MEM_SET;

	uint64_t cpus = howmany(job->pn_min_memory, cap);

	return job->pn_min_cpus == cpus ||
	       job->pn_min_cpus == roundup(cpus * job->min_nodes, job->num_tasks) / job->min_nodes;
}

/* Slurm also works pn_min_cpus out from the tasks, and then it is no floor of its own. */
static uint32_t floor_of_cpus(const struct berth_job_record *job)
{
	uint64_t tasks = MAX(job->ntasks_per_node, 1);
	/* An update of CPUsPerTask leaves both counts of CPUs as they were worked out before. */
	bool stale = since(job, 24, 11) && counts_tasks(job) && job->flags & BERTH_JOB_CPUS_SET &&
		     job->min_cpus * tasks == (uint64_t)job->pn_min_cpus * job->num_tasks;

	return job->pn_min_cpus > tasks * cpus_per_task(job) && !stale ? job->pn_min_cpus : 0;
}

static uint32_t tasks_of(const struct berth_job_record *job, uint64_t floor)
{
	if (asks_for_a_part(job))
		return 0;
	if (overcommits(job) || any_gres(job).per_task ||
	    (counts_tasks(job) && !any_gres(job).tasks_each && since(job, 24, 11)))
		return job->num_tasks;
	/*
	 * A count of CPUs stands for tasks, unless GRES or a floor account for it. With
	 * --ntasks-per-gpu it is all that is left of -n.
	 */
	if (berth_rules_cpus_follow_gres(job) || job->min_cpus <= floor * job->min_nodes)
		return job->num_tasks;

	uint32_t tasks = howmany((uint64_t)job->min_cpus, cpus_per_task(job));

	return job->num_tasks || tasks > job->min_nodes ? MAX(job->num_tasks, tasks) : 0;
}

/*
 * -n may be more than -N times --ntasks-per-node. Stock refuses that, unless from 24.11 the job has
 * the CPUs by other means; srun then puts --ntasks-per-node aside. With GRES for each task the
 * count may be the controller's own, from those for each node, and must hold.
 */
static bool outgrows_tasks_per_node(const struct berth_job_record *job,
				    const struct berth_demand *demand)
{
	return since(job, 24, 11) && job->ntasks_per_node && job->max_nodes && counts_tasks(job) &&
	       !any_gres(job).per_task &&
	       job->num_tasks > (uint64_t)job->max_nodes * job->ntasks_per_node &&
	       (demand->flags & BERTH_WHOLE_NODE || overcommits(job) || any_gres(job).per_job);
}

/* With --ntasks-per-gpu, a fixed number of nodes share the GPUs alike. */
static bool splits_gres_evenly(const struct berth_job_record *job)
{
	return job->gres_count == 1 && job->gres->tasks_each && job->gres->per_job &&
	       job->min_nodes > 1 && job->min_nodes == job->max_nodes &&
	       job->gres->per_job % job->min_nodes == 0 && !job->ntasks_per_node;
}

/* On 22.05 these options put aside the bound that --ntasks-per-gpu sets for a node. */
static bool sockets_or_cores_bound_tasks(const struct berth_job_record *job)
{
	return !since(job, 24, 11) && (job->ntasks_per_socket || job->ntasks_per_core);
}

/* 22.05 deals a task to each CPU of such a job, and so charges all of its floor. */
static bool cpus_are_tasks(const struct berth_job_record *job)
{
	return !since(job, 24, 11) && cpus_per_task(job) == 1 && !job->gres_count &&
	       !overcommits(job);
}

static void read_tasks(const struct berth_job_record *job, struct berth_request *request)
{
	struct berth_demand *demand = &request->demand;

	demand->min_cpus = floor_of_cpus(job);
	request->tasks = tasks_of(job, demand->min_cpus);
	if (demand->min_cpus && counts_tasks(job) && floor_is_for_memory(job) &&
	    !cpus_are_tasks(job))
		demand->flags |= BERTH_MIN_CPUS_UNCHARGED;
	if (overcommits(job))
		demand->flags |= BERTH_OVERCOMMIT;
	if (request->tasks > job->num_tasks && sockets_or_cores_bound_tasks(job))
		for (uint32_t i = 0; i < job->gres_count; i++)
			job->gres[i].tasks_each = 0;
	if (outgrows_tasks_per_node(job, demand) || splits_gres_evenly(job)) {
		demand->tasks_per_node =
			MIN(howmany((uint64_t)job->num_tasks, job->max_nodes), UINT16_MAX);
		return;
	}
	if (!fills_each_node(job))
		return;
	request->min_nodes =
		MAX(job->min_nodes, howmany((uint64_t)job->num_tasks, job->ntasks_per_node));
	if (leaves_gres_unfilled(job))
		demand->min_cpus = job->pn_min_cpus;
	else
		request->tasks = 0;
}

/* Unless the job says how many CPUs go with a GRES, enforced binding brings all those beside it. */
static void read_binding(const struct berth_job_record *job, struct berth_request *request)
{
	if (berth_rules_cpus_follow_gres(job) ||
	    (request->flags & BERTH_SPREAD_TASKS && any_gres(job).per_job) ||
	    request->demand.flags & (BERTH_WHOLE_NODE | BERTH_OVERCOMMIT))
		return;

	/* 23.11 gives back what no task needs. */
	bool trims = since(job, 23, 11) && !since(job, 24, 11);

	if (since(job, 24, 11) || (any_gres(job).per_job && !trims))
		request->demand.flags |= BERTH_BIND_WHOLE_CORES;
	if (!any_gres(job).per_task && !any_gres(job).tasks_each &&
	    (!trims || job->ntasks_per_node))
		request->flags |=
			BERTH_FILL_BOUND_CORES | (since(job, 24, 11) ? 0 : BERTH_FILL_WITHIN_TOTAL);
}

static void read_spreading(const struct berth_job_record *job, struct berth_request *request)
{
	if (job->flags & BERTH_JOB_SPREAD && since(job, 25, 5)) {
		request->flags |= BERTH_SPREAD_TASKS;
		/* A total of GRES is spread over all the nodes that it may have. */
		if (any_gres(job).per_job)
			request->wanted_nodes = UINT32_MAX;
	} else if (overcommits(job) && any_gres(job).per_task) {
		/* Its steps deal tasks evenly, and must find their GRES there. */
		request->flags |= BERTH_SPREAD_TASKS;
		if (any_gres(job).per_job)
			request->wanted_nodes = 0;
	}
}

void berth_rules_size(const struct berth_job_record *job, struct berth_request *request)
{
	uint32_t most = berth_rules_most_nodes(job);

	request->min_nodes = job->min_nodes;
	request->wanted_nodes = job->req_nodes;
	request->max_nodes =
		most < (job->max_nodes ? job->max_nodes : UINT32_MAX) ? most : job->max_nodes;
	read_tasks(job, request);
	read_spreading(job, request);
	if (job->gres_count && job->flags & BERTH_JOB_ENFORCE_BINDING)
		read_binding(job, request);
}
