/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A *shape* is a request as one node sees it; an *node fit* is what a node in some
 * state can give a shape. Requests repeat, so both are remembered.
 */
#ifndef BERTH_CONS_SHAPE_H
#define BERTH_CONS_SHAPE_H

#include "cons/index.h"

/* Job-wide GRES totals that guide the choice of nodes. Further ones are checked afterwards. */
#define BERTH_TOTALS 2

enum berth_basis {
	BERTH_PER_NODE,
	BERTH_PER_SOCKET,
	BERTH_PER_TASK,
	BERTH_PER_JOB,
};

/* One GRES on one node. */
struct berth_gres_request {
	uint32_t name, type;
	uint64_t each; /* for each node, socket or task; or for the job */
	uint64_t least, most;
	uint64_t even_part; /* an even part of the job's */
	uint64_t memory_each;
	uint32_t cpus_each, tasks_each;
	uint32_t even_cpus; /* CPUs for each if the job's tasks are to lie evenly beside them */
	uint16_t basis;
	uint16_t total; /* its place among the totals, if below BERTH_TOTALS */
};

struct berth_amount {
	int64_t nodes, tasks, gres_totals[BERTH_TOTALS];
};

/* What all of a job's nodes must add up to. */
struct berth_job_totals {
	struct berth_amount least;
	uint32_t wanted_nodes, max_nodes;
};

struct berth_node_fit {
	uint32_t tasks; /* 0 if the node is of no use */
	uint32_t gres_totals[BERTH_TOTALS];
	uint16_t shortfall; /* how far below an even part of the job */
	bool idles_gpus;    /* taking many such nodes would strand their GPUs */
	bool far;	    /* its share would have to use cores away from its devices */
};

/* A node's node fit grows at some time. */
struct berth_event {
	int64_t time;
	const struct berth_state *state;
	uint32_t node;
	int32_t nodes, tasks, gres_totals[BERTH_TOTALS]; /* the growth */
};

/* The events of one shape in one view, worked out only as far as anyone has looked. */
struct berth_timeline {
	uint64_t version, view;
	uint32_t end_count; /* of the end queue, covered so far */
	size_t count, capacity;
	struct berth_event *events;
};

/* It has no padding, and is compared as bytes. */
struct berth_shape_key {
	struct berth_demand demand;
	uint32_t least_tasks, most_tasks, even_tasks;
	uint32_t least_cpus; /* a node with fewer free is of no use */
	uint32_t gres_count;
	uint16_t flexible; /* smaller node fits would mean more nodes */
	uint16_t tasks_given;
};

struct berth_shape {
	uint64_t serial;
	struct berth_timeline timeline;
	struct berth_shape_key key;
	struct berth_gres_request gres_requests[];
};

struct berth_memo {
	const struct berth_state *state;
	uint64_t shape;
	struct berth_node_fit node_fit;
	uint64_t priced; /* 1 + the packing epoch of the cost; 0 for none */
	int64_t cost;
};

#define BERTH_SHAPES 512

struct berth_shape_table {
	struct berth_memo *memos;
	size_t memo_count;
	size_t event_capacity; /* in all timelines */
	struct {
		uint64_t hash;
		struct berth_shape *shape;
	} table[BERTH_SHAPES];
};

static inline bool berth_covers(const struct berth_amount *have,
				const struct berth_amount *job_totals)
{
	return have->nodes >= job_totals->nodes && have->tasks >= job_totals->tasks &&
	       have->gres_totals[0] >= job_totals->gres_totals[0] &&
	       have->gres_totals[1] >= job_totals->gres_totals[1];
}

/* Adds a node fit for each of `nodes` nodes, which may be negative. */
static inline void berth_amount_add(struct berth_amount *sum, const struct berth_node_fit *node_fit,
				    int64_t nodes)
{
	sum->nodes += node_fit->tasks ? nodes : 0;
	sum->tasks += nodes * node_fit->tasks;
	for (int i = 0; i < BERTH_TOTALS; i++)
		sum->gres_totals[i] += nodes * node_fit->gres_totals[i];
}

/* shape.c */
bool berth_shapes_init(struct berth_cluster *cluster);
void berth_shapes_free(struct berth_cluster *cluster);
struct berth_job_totals berth_job_totals_of(const struct berth_request *request);
/* NULL if memory is short. */
struct berth_shape *berth_shape_of(struct berth_cluster *cluster,
				   const struct berth_request *request,
				   const struct berth_job_totals *job_totals);

/* node fit.c: a memo lasts until the next call. */
void berth_memos_clear(struct berth_shape_table *shapes);
struct berth_memo *berth_memo_for(struct berth_cluster *cluster, const struct berth_shape *shape,
				  const struct berth_state *state);
int64_t berth_memo_cost(struct berth_cluster *cluster, const struct berth_shape *shape,
			struct berth_memo *memo);

#endif
