/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A *node fit* is the most that a node in some state can give a shape. It is worked out once, and
 * kept in a memo.
 */
#ifndef BERTH_CONS_FIT_NODE_FIT_H
#define BERTH_CONS_FIT_NODE_FIT_H

#include "cons/fit/job_totals.h"
#include "cons/fit/shape.h"
#include "cons/index/state.h"

#include <berth/cluster.h>

/* What one query may spend on searching devices. Later nodes get the quick rules alone. */
#define BERTH_MOST_MEMO_EFFORT (UINT64_C(1) << 21)

struct berth_node_fit {
	uint32_t tasks; /* 0 if the node is of no use */
	uint32_t gres_totals[BERTH_TOTALS];
	uint16_t shortfall; /* how far below an even part of the job */
	bool idles_gpus;    /* taking many such nodes would strand their GPUs */
	bool far;	    /* an even part would have to use cores away from its devices */
};

struct berth_memo {
	const struct berth_state *state;
	uint64_t shape;
	struct berth_node_fit node_fit;
	uint64_t priced; /* 1 + the packing epoch of the cost; 0 for none */
	int64_t cost;
};

/* Adds a node fit for each of `nodes` nodes, which may be negative. */
static inline void berth_amount_add(struct berth_amount *sum, const struct berth_node_fit *node_fit,
				    int64_t nodes)
{
	sum->nodes += node_fit->tasks ? nodes : 0;
	sum->tasks += nodes * node_fit->tasks;
	for (int i = 0; i < BERTH_TOTALS; i++)
		sum->gres_totals[i] += nodes * node_fit->gres_totals[i];
}

/* False if memory is short. */
bool berth_memos_init(struct berth_cluster *cluster);

/* Forgets every memo, as it must when the states go. */
void berth_memos_clear(struct berth_cluster *cluster);

/* Safe after a failed start, or none. */
void berth_memos_free(struct berth_cluster *cluster);

/* The memo for a shape and a state, until the next call. It may overwrite the work area. */
struct berth_memo *berth_memo_for(struct berth_cluster *cluster, const struct berth_shape *shape,
				  const struct berth_state *state);

#endif
