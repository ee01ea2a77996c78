/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The last starts and preemptions. There is one writer, which never waits: a reader drops a
 * record that changes while it is being copied.
 */
#ifndef BERTH_STATS_RING_H
#define BERTH_STATS_RING_H

#include <stdint.h>

#define STATS_STARTS 4096
#define STATS_PREEMPTIONS 1024
#define STATS_NAME_SIZE 64

struct stats_node {
	char name[STATS_NAME_SIZE]; /* empty for none */
	uint32_t weight, free_cpus;
};

struct stats_start {
	uint64_t serial; /* from 1; 0 while the record is empty or being written */
	int64_t time;
	uint32_t job_id;
	uint32_t rule;	  /* enum berth_rule */
	uint32_t offered; /* the nodes that Slurm let the plugin choose from */
	uint32_t by_alps_order;
	struct stats_node chosen, runner_up;
};

/* A job that could be preempted. */
struct stats_preemptee {
	uint32_t job_id;   /* 0 for none */
	uint32_t priority; /* its partition's tier, or its QOS's priority */
	uint32_t nodes, cpus;
};

enum stats_preemption_flag {
	STATS_SUSPENDED = 1 << 0,
	STATS_BY_QOS = 1 << 1,
	STATS_STRICT_ORDER = 1 << 2,
	STATS_WITH_LEADER = 1 << 3, /* a part of a heterogeneous job, which goes as a whole */
};

struct stats_preemption {
	uint64_t serial;
	int64_t time;
	struct stats_preemptee victim;
	struct stats_preemptee spared; /* the first in Slurm's order that was left alone */
	uint32_t restarts;	       /* of the victim, until then */
	uint32_t for_job_id;
	uint32_t victim_count, preemptee_count;
	uint64_t flags;
	char node[STATS_NAME_SIZE]; /* one that the victim held and the other job was to get */
};

struct stats_ring {
	uint64_t start_count, preemption_count;
	struct stats_start starts[STATS_STARTS];
	struct stats_preemption preemptions[STATS_PREEMPTIONS];
};

/* Adds a record in place of the oldest, and gives it its serial. */
void stats_ring_add_start(struct stats_ring *ring, const struct stats_start *start);
/* Likewise. Returns its place in `preemptions`. */
uint32_t stats_ring_add_preemption(struct stats_ring *ring,
				   const struct stats_preemption *preemption);

/* Copies a ring that may be changing or damaged. Every name in the copy has an end. */
void stats_ring_copy(struct stats_ring *copy, const struct stats_ring *ring);

/* In a copy, the job's latest record; or NULL. */
const struct stats_start *stats_ring_find_start(const struct stats_ring *ring, uint32_t job_id);
/* Likewise, with the job as victim. */
const struct stats_preemption *stats_ring_find_preemption(const struct stats_ring *ring,
							  uint32_t job_id);

#endif
