/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The jobs that every column gets: a log's or made-up ones, completed to suit the cluster. */
#ifndef BERTH_CLI_TRY_WORKLOAD_H
#define BERTH_CLI_TRY_WORKLOAD_H

#include "cli/try/cluster.h"

struct workload {
	const char *log; /* NULL if the jobs are made up */
	struct jobs jobs;
	struct texts texts; /* those of the log */
	struct tally skipped;
	/* How many jobs lacked each of these, and were given one. */
	size_t without_partition, without_submit, without_run, without_limit;
	size_t carried_over; /* from before the log's period */
	size_t unchecked;    /* skipped, at the log's end, because time ran out */

	/* The rest is set by workload_set_times(). */
	struct capacity capacity;
	double load;	 /* the work that arrives, as a share of what the nodes can do */
	int64_t seconds; /* to the last arrival, or as long as the work must take if that is more */
};

/* Lets the jobs that already ran or waited when the log's period began arrive just before it. */
void workload_drop_lead_in(struct workload *workload);

/* Where each task gets a core: a job that had fewer cores than CPUs becomes one task a node. */
void workload_gather_threads(struct workload *workload);

/* Gives each job a chosen partition, a run time and a limit, or skips it. */
void workload_complete(struct workload *workload, const struct cluster *cluster);

/* Puts the jobs in order from time 0, with arrivals `speed` times as fast. Marks their partitions.
 */
void workload_set_times(struct workload *workload, struct cluster *cluster, double speed);

/* The greater of its shares of all CPUs and of all GPUs. */
double job_share(const struct job *job, struct capacity capacity);

/* A copy in which each job arrives a little earlier or later. The caller frees its list. */
struct jobs jittered(const struct jobs *jobs, unsigned short seed);

/* A plan for a replay, in which the median GPU job says what a GPU needs beside it. */
struct replay_plan plan_for(const struct jobs *jobs);

#endif
