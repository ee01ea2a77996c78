/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * cluster: the jobs that hold a machine's cores, memory and devices.
 *
 * Callers serialise all calls on one cluster, including those of decide.h.
 * Times are seconds on any one clock. A pointer may be NULL only where its comment says
 * so, or where its count is 0. Only berth_cluster_node() and berth_cluster_matches() accept a
 * node that is a hole or out of range.
 */
#ifndef BERTH_CLUSTER_H
#define BERTH_CLUSTER_H

#include <berth/machine.h>
#include <berth/request.h>

#ifdef __cplusplus
extern "C" {
#endif

struct berth_cluster;

/* What a job has on one node. */
struct berth_share {
	uint32_t node;
	uint32_t tasks;
	uint32_t cpus; /* as charged: all threads of its cores, unless the grain is the CPU */
	uint64_t memory;
	const uint64_t *cores; /* NULL for none */
	const uint64_t *slots; /* how much of each of the node's slots; NULL for none */
};

/* Shares are in order of node. */
struct berth_allocation {
	uint32_t count;
	const struct berth_share *shares;
};

struct berth_job {
	void *key;   /* the caller's name for it, such as a record's address */
	int64_t end; /* as expected */
	struct berth_partition partition;
	enum berth_sharing sharing;
	bool suspended; /* holds memory and GRES, but no cores */
	bool whole_blocks;
	uint16_t network; /* whose blocks those are */
};

struct berth_usage {
	uint32_t cores; /* in use, not counting specialised ones */
	uint32_t jobs;
	uint64_t memory;
};

/* NULL if memory is short. */
struct berth_cluster *berth_cluster_create(const struct berth_machine *machine);

/* Accepts NULL. */
void berth_cluster_destroy(struct berth_cluster *cluster);

/*
 * Adds the network of `machine`, whose nodes are not read, under an id that is
 * new. The cluster's own has id 0; an id that has none is flat. False if memory is short.
 * BERTH_EXCLUSIVE_UNITS may be added under the id of another network, which they then extend.
 */
bool berth_cluster_add_network(struct berth_cluster *cluster, uint16_t id,
			       const struct berth_machine *machine);

/* The description of a node, less its weight; NULL for a hole. */
const struct berth_node *berth_cluster_node(const struct berth_cluster *cluster, uint32_t node);

/* Whether a node is still as the cluster knows it. */
bool berth_cluster_matches(const struct berth_cluster *cluster, uint32_t node,
			   const struct berth_node *description);

/* Records a job, in place of any with the same key. False, with no change, if memory is short. */
bool berth_cluster_add(struct berth_cluster *cluster, const struct berth_job *job,
		       const struct berth_allocation *allocation);

/* Forgets a job; false if there is none with that key. */
bool berth_cluster_remove(struct berth_cluster *cluster, const void *key);

/* Whether a job with that key is recorded. */
bool berth_cluster_holds(const struct berth_cluster *cluster, const void *key);

/* Whether a job is recorded with this allocation, and no more. */
bool berth_cluster_holds_just(const struct berth_cluster *cluster, const void *key,
			      const struct berth_allocation *allocation);

/* How many jobs are recorded, in all and on one node. */
uint32_t berth_cluster_job_count(const struct berth_cluster *cluster);
uint32_t berth_cluster_jobs_on(const struct berth_cluster *cluster, uint32_t node);

/* The key of one of a node's jobs, which are in order of end. */
void *berth_cluster_job_on(const struct berth_cluster *cluster, uint32_t node, uint32_t place);

/* After many jobs have been added, does the work with which the next decision would begin. */
void berth_cluster_prepare(struct berth_cluster *cluster);

/* Asks again when jobs end: all of them, or those added since the last look ahead. */
void berth_cluster_retime(struct berth_cluster *cluster, int64_t (*end_of)(void *key), bool all);

/* Visits jobs in order of end until `visit` returns false. */
void berth_cluster_walk(struct berth_cluster *cluster, bool (*visit)(void *context, void *key),
			void *context);

/* What the jobs on a node hold of it now. */
struct berth_usage berth_cluster_usage(struct berth_cluster *cluster, uint32_t node);

/* The nodes whose usage has changed. The caller clears the bits that it has dealt with. */
uint64_t *berth_cluster_changed(struct berth_cluster *cluster);

#ifdef __cplusplus
}
#endif

#endif
