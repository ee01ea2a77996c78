/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/workload.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/support.h"
#include "cli/try/numbers.h"

#define MADE_UP_MINUTES 240 /* the longest limit, for a job with neither a limit nor a run time */
#define EARLY_SHARE 0.2	    /* of jobs without a submit time: they come at the start */
#define EARLY_SECONDS 600
#define MIN_JITTER_SECONDS 60

static uint32_t per_node(uint64_t amount, uint32_t nodes)
{
	return nodes ? (uint32_t)MIN(howmany(amount, nodes), UINT32_MAX) : amount > 0;
}

/* By sizes alone. Slurm has the last word. */
static bool could_hold(const struct partition *partition, const struct job_size *size)
{
	const struct partition_limits *limits = &partition->limits;
	struct node_size least = { per_node(size->tasks, size->nodes), size->megabytes_per_node,
				   per_node(size->gpus, size->nodes) };
	uint64_t cpus = 0;

	for (size_t i = 0; i < partition->nclasses; i++)
		cpus += (uint64_t)partition->classes[i].count * partition->classes[i].size.cpus;
	return count_nodes(partition, least) >= MAX(1, size->nodes) && size->tasks <= cpus &&
	       size->nodes <= limits->max_job_nodes &&
	       (size->minutes <= limits->max_minutes || size->minutes == NO_TIME_LIMIT);
}

static const struct partition *partition_for(const struct cluster *cluster,
					     const struct job_size *size)
{
	const struct partition *first = NULL;

	for (size_t i = 0; i < cluster->npartitions; i++) {
		const struct partition *partition = &cluster->partitions[i];

		if (partition->is_chosen && could_hold(partition, size))
			return partition;
		if (partition->is_chosen && !first)
			first = partition;
	}
	return first;
}

/* Of a list, the first that is chosen, or else any that exists. */
static const struct partition *named_partition(const struct cluster *cluster, const char *names)
{
	char *copy = format_text("%s", names), *rest = copy;
	const struct partition *found = NULL;

	for (const char *name; !(found && found->is_chosen) && (name = strsep(&rest, ","));) {
		const struct partition *partition = find_partition(cluster, name);

		found = partition ? partition : found;
	}
	free(copy);
	return found;
}

/* Before 26.05 sacct shows --exclusive only by a job getting whole nodes that it did not ask for.
 */
static bool got_whole_nodes(const struct job *job, const struct partition *partition)
{
	const struct job_size *size = &job->request.size;
	uint64_t fewest = UINT32_MAX;

	if (!size->nodes || job->allocated_cpus <= size->tasks)
		return false;
	for (size_t i = 0; i < partition->nclasses; i++) {
		uint64_t cpus = partition->classes[i].size.cpus;

		if (job->allocated_cpus == size->nodes * cpus)
			return true;
		fewest = MIN(fewest, cpus);
	}
	/* Nodes of several sizes, and more CPUs than a core's other thread would explain. */
	return size->nodes > 1 && job->allocated_cpus > size->nodes * fewest &&
	       job->allocated_cpus > 2 * (uint64_t)size->tasks;
}

static void complete_lengths(struct workload *workload, struct job *job,
			     const struct partition *partition, unsigned short *seed)
{
	uint32_t *minutes = &job->request.size.minutes, longest = partition->limits.max_minutes;

	if (*minutes == NO_TIME_LIMIT)
		*minutes = longest;
	if (!job->run_seconds) {
		uint32_t limit = *minutes && *minutes != NO_TIME_LIMIT
					 ? *minutes
					 : MIN(longest, MADE_UP_MINUTES);

		job->run_seconds =
			(uint32_t)MIN(INT32_MAX, 1 + limit * 6.0 * (1 + 9 * erand48(seed)));
		workload->without_run++;
	}
	if (!*minutes) {
		/* Users ask for more than they need. */
		*minutes = MIN(longest, roundup(job->run_seconds / 30 + 1, 60));
		workload->without_limit++;
	}
	job->run_seconds = (uint32_t)MAX(1, MIN(job->run_seconds, 60 * (uint64_t)*minutes));
}

/* sacct lists the jobs that were alive in a period, so that began at about the earliest end. */
static int64_t earliest_end(const struct jobs *jobs)
{
	int64_t earliest = INT64_MAX;

	for (const struct job *job = jobs->list; job < jobs->list + jobs->count; job++)
		if (job->start && job->run_seconds)
			earliest = MIN(earliest, job->start + job->run_seconds);
	return earliest;
}

/* Takes off what it had run by then. False if it had not started. */
static bool resume_at(struct job *job, int64_t moment)
{
	uint32_t *minutes = &job->request.size.minutes;
	int64_t ran = moment - job->start;

	if (!job->start || !job->run_seconds || ran <= 0)
		return false;
	job->run_seconds -= (uint32_t)ran;
	if (*minutes != NO_TIME_LIMIT && *minutes > ran / 60)
		*minutes -= (uint32_t)(ran / 60);
	return true;
}

void workload_drop_lead_in(struct workload *workload)
{
	struct jobs *jobs = &workload->jobs, early = { jobs->list, 0 };
	int64_t begin = earliest_end(jobs) - EARLY_SECONDS;

	sort_jobs(jobs);
	while (early.count < jobs->count && jobs->list[early.count].submit < begin)
		early.count++;
	/* If they are most of the log, it was not cut from a longer history. */
	if (2 * early.count >= jobs->count || jobs->list[0].submit == UNKNOWN_TIME)
		return;
	for (size_t i = 0; i < early.count; i++) {
		early.list[i].order = i;
		early.list[i].submit = resume_at(&early.list[i], begin) ? 0 : 1;
	}
	sort_jobs(&early);
	for (size_t i = 0; i < early.count; i++) {
		early.list[i].order = i;
		early.list[i].submit =
			MAX(0, begin - (int64_t)howmany((early.count - i) *
								MIN(early.count, EARLY_SECONDS),
							early.count));
	}
	workload->carried_over = early.count;
}

void workload_gather_threads(struct workload *workload)
{
	for (size_t i = 0; i < workload->jobs.count; i++) {
		struct job *job = &workload->jobs.list[i];
		struct job_size *size = &job->request.size;

		if (size->nodes && size->tasks && size->tasks % size->nodes == 0 &&
		    job->allocated_cpus && job->allocated_cpus < 2 * (uint64_t)size->tasks &&
		    size->tasks / size->nodes < INT16_MAX) {
			size->cpus_per_task = size->tasks / size->nodes;
			size->tasks = size->nodes;
		}
	}
}

void workload_complete(struct workload *workload, const struct cluster *cluster)
{
	unsigned short seed[3] = { 4, 5, 6 };
	struct jobs *jobs = &workload->jobs;
	size_t kept = 0;

	for (size_t i = 0; i < jobs->count; i++) {
		struct job job = jobs->list[i];
		const char *named = job.request.partition;
		const struct partition *partition =
			named ? named_partition(cluster, named)
			      : partition_for(cluster, &job.request.size);

		if (!partition || !partition->is_chosen) {
			tally_add(&workload->skipped,
				  partition ? "In a partition that was not chosen"
					    : "In a partition that the cluster lacks",
				  1);
			continue;
		}
		if (job.request.size.minutes > partition->limits.max_minutes &&
		    job.request.size.minutes != NO_TIME_LIMIT) {
			tally_add(&workload->skipped, "Time limit is above the partition's MaxTime",
				  1);
			continue;
		}
		workload->without_partition += !named;
		job.request.partition = partition->name;
		job.request.size.exclusive |= got_whole_nodes(&job, partition);
		complete_lengths(workload, &job, partition, seed);
		jobs->list[kept++] = job;
	}
	jobs->count = kept;
	sort_jobs(jobs);
}

static double asked_cpus(const struct job *job)
{
	const struct job_size *size = &job->request.size;

	return (double)MAX(size->tasks, size->nodes) * MAX(1, size->cpus_per_task);
}

double job_share(const struct job *job, struct capacity capacity)
{
	const struct job_size *size = &job->request.size;
	double share = asked_cpus(job) / (double)capacity.cpus;

	if (size->exclusive)
		share = fmax(share, (double)size->nodes / (double)capacity.nodes);
	return size->gpus ? fmax(share, size->gpus / (double)MAX(1, capacity.gpus)) : share;
}

/* How long the jobs would take if no CPU, or else no GPU, were ever idle. */
static double work_seconds(const struct jobs *jobs, const struct cluster *cluster,
			   struct capacity capacity)
{
	double cpu_seconds = 0, gpu_seconds = 0;

	for (const struct job *job = jobs->list; job < jobs->list + jobs->count; job++) {
		const struct partition *partition = find_partition(cluster, job->request.partition);
		double cpus = asked_cpus(job), node_cpus = UINT32_MAX;

		if (job->request.size.exclusive || partition->limits.exclusive) {
			for (size_t i = 0; i < partition->nclasses; i++)
				node_cpus = fmin(node_cpus, partition->classes[i].size.cpus);
			cpus = fmax(cpus, MAX(1, job->request.size.nodes) * node_cpus);
		}
		cpu_seconds += cpus * job->run_seconds;
		gpu_seconds += (double)job->request.size.gpus * job->run_seconds;
	}
	return fmax(cpu_seconds / (double)capacity.cpus,
		    gpu_seconds / (double)MAX(1, capacity.gpus));
}

/* Some form a queue at the start, and the others arrive as fast as the cluster could run them.
 * The first come a second apart, because a replay can stop only between two seconds. */
static void make_up_arrivals(struct jobs *jobs, double work)
{
	for (size_t i = 0; i < jobs->count; i++)
		jobs->list[i].submit =
			(int64_t)fmax(fmin((double)i, EARLY_SECONDS),
				      ((double)i / (double)jobs->count - EARLY_SHARE) * work);
}

void workload_set_times(struct workload *workload, struct cluster *cluster, double speed)
{
	struct jobs *jobs = &workload->jobs;
	int64_t first, last;
	bool has_times;
	double work;

	for (size_t i = 0; i < jobs->count; i++) {
		find_partition(cluster, jobs->list[i].request.partition)->has_jobs = true;
		workload->without_submit += jobs->list[i].submit == UNKNOWN_TIME;
	}
	workload->capacity = used_capacity(cluster);
	work = work_seconds(jobs, cluster, workload->capacity);
	has_times = workload->without_submit < jobs->count;
	if (!has_times)
		make_up_arrivals(jobs, work);
	/* They are sorted, so any without a time come first, and go with the first that has one. */
	first = has_times ? jobs->list[workload->without_submit].submit : 0;
	for (size_t i = 0; i < jobs->count; i++) {
		struct job *job = &jobs->list[i];

		job->submit = (int64_t)((double)MAX(0, job->submit - first) / speed);
		job->order = i;
	}
	last = jobs->list[jobs->count - 1].submit;
	workload->load = last ? work / (double)last : NAN;
	workload->seconds = MAX(last, (int64_t)ceil(work));
}

struct jobs jittered(const struct jobs *jobs, unsigned short seed)
{
	struct jobs copy = { allocated(calloc(jobs->count, sizeof(*copy.list))), jobs->count };
	double usual_gap = (double)jobs->list[jobs->count - 1].submit / (double)jobs->count;
	double most = fmax(MIN_JITTER_SECONDS, usual_gap);
	unsigned short state[3] = { 7, seed, seed };

	for (size_t i = 0; i < jobs->count; i++) {
		double shift = most * (2 * erand48(state) - 1);

		copy.list[i] = jobs->list[i];
		copy.list[i].submit = MAX(0, jobs->list[i].submit + (int64_t)shift);
	}
	sort_jobs(&copy);
	return copy;
}

struct replay_plan plan_for(const struct jobs *jobs)
{
	struct replay_plan plan = { .task = TASK_REPLAY };
	struct numbers cpus = { 0 }, megabytes = { 0 };

	for (const struct job *job = jobs->list; job < jobs->list + jobs->count; job++) {
		const struct job_size *size = &job->request.size;

		if (!size->gpus)
			continue;
		*APPEND(cpus.list, cpus.count) = asked_cpus(job) / size->gpus;
		*APPEND(megabytes.list, megabytes.count) =
			(size->megabytes_per_cpu * asked_cpus(job) +
			 (double)size->megabytes_per_node * MAX(1, size->nodes)) /
			size->gpus;
	}
	if (cpus.count) {
		plan.cpus_per_gpu = (uint32_t)fmin(percentile(&cpus, 0.5), INT32_MAX);
		plan.megabytes_per_gpu = (uint32_t)fmin(percentile(&megabytes, 0.5), INT32_MAX);
	}
	free(cpus.list);
	free(megabytes.list);
	return plan;
}
