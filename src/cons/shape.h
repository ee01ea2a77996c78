/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A *shape* is a request as one node sees it; an *offer* is what a node in some
 * state can give a shape. Requests repeat, so both are remembered.
 */
#ifndef BERTH_CONS_SHAPE_H
#define BERTH_CONS_SHAPE_H

#include "index.h"

/* Job-wide GRES totals that guide the choice of nodes. Further ones are checked afterwards. */
#define BERTH_TOTALS 2

enum berth_basis {
	BERTH_PER_NODE,
	BERTH_PER_SOCKET,
	BERTH_PER_TASK,
	BERTH_PER_JOB,
};

/* One GRES on one node. */
struct berth_want {
	uint32_t name, type;
	uint64_t each; /* for each node, socket or task; or for the job */
	uint64_t least, most;
	uint64_t share; /* an even part of the job's */
	uint64_t memory_each;
	uint32_t cpus_each, tasks_each;
	uint32_t pace; /* CPUs for each if the job's tasks are to lie evenly beside them */
	uint16_t basis;
	uint16_t total; /* its place among the totals, if below BERTH_TOTALS */
};

struct berth_amount {
	int64_t nodes, tasks, totals[BERTH_TOTALS];
};

/* What all of a job's nodes must add up to. */
struct berth_need {
	struct berth_amount least;
	uint32_t wanted_nodes, max_nodes;
};

struct berth_offer {
	uint32_t tasks; /* 0 if the node is of no use */
	uint32_t totals[BERTH_TOTALS];
	uint16_t shortfall; /* how far below an even share of the job */
	bool idles_gpus;    /* taking many such nodes would strand their GPUs */
	bool far;	    /* its share would have to use cores away from its devices */
};

/* A node's offer grows at some time. */
struct berth_event {
	int64_t time;
	const struct berth_state *state;
	uint32_t node;
	int32_t nodes, tasks, totals[BERTH_TOTALS]; /* the growth */
};

/* The events of one shape in one view, worked out only as far as anyone has looked. */
struct berth_timeline {
	uint64_t version, view;
	uint32_t entries; /* of the calendar, covered so far */
	size_t count, room;
	struct berth_event *events;
};

/* It has no padding, and is compared as bytes. */
struct berth_outline {
	struct berth_demand demand;
	uint32_t least_tasks, most_tasks, share_tasks;
	uint32_t least_cpus; /* a node with fewer free is of no use */
	uint32_t want_count;
	uint16_t flexible; /* smaller offers would mean more nodes */
	uint16_t tasks_given;
};

struct berth_shape {
	uint64_t serial;
	struct berth_timeline timeline;
	struct berth_outline outline;
	struct berth_want wants[];
};

struct berth_memo {
	const struct berth_state *state;
	uint64_t shape;
	struct berth_offer offer;
	uint64_t priced; /* 1 + the packing epoch of the cost; 0 for none */
	int64_t cost;
};

#define BERTH_SHAPES 512

struct berth_shapes {
	struct berth_memo *memos;
	size_t memo_count;
	size_t event_room; /* in all timelines */
	struct {
		uint64_t hash;
		struct berth_shape *shape;
	} table[BERTH_SHAPES];
};

static inline bool berth_covers(const struct berth_amount *have, const struct berth_amount *need)
{
	return have->nodes >= need->nodes && have->tasks >= need->tasks &&
	       have->totals[0] >= need->totals[0] && have->totals[1] >= need->totals[1];
}

/* Adds an offer for each of `nodes` nodes, which may be negative. */
static inline void berth_amount_add(struct berth_amount *sum, const struct berth_offer *offer,
				    int64_t nodes)
{
	sum->nodes += offer->tasks ? nodes : 0;
	sum->tasks += nodes * offer->tasks;
	for (int i = 0; i < BERTH_TOTALS; i++)
		sum->totals[i] += nodes * offer->totals[i];
}

/* shape.c */
bool berth_shapes_init(struct berth_cluster *cluster);
void berth_shapes_free(struct berth_cluster *cluster);
struct berth_need berth_need_of(const struct berth_request *request);
/* NULL if memory is short. */
struct berth_shape *berth_shape_of(struct berth_cluster *cluster,
				   const struct berth_request *request,
				   const struct berth_need *need);

/* offer.c: a memo lasts until the next call. */
void berth_memos_clear(struct berth_shapes *shapes);
struct berth_memo *berth_memo_for(struct berth_cluster *cluster, const struct berth_shape *shape,
				  const struct berth_state *state);
int64_t berth_memo_cost(struct berth_cluster *cluster, const struct berth_shape *shape,
			struct berth_memo *memo);

#endif
