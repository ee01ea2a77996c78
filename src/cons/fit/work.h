/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The work area in which one shape is fitted to one node. It holds counts by socket, so the result
 * is true of every node in the same state. A cluster has one.
 */
#ifndef BERTH_CONS_FIT_WORK_H
#define BERTH_CONS_FIT_WORK_H

#include "cons/fit/shape.h"
#include "cons/index/state.h"

#include <berth/cluster.h>

enum berth_reach {
	BERTH_NEAR,   /* only cores beside the devices, with tasks spread evenly over these */
	BERTH_FULL,   /* whatever the request allows */
	BERTH_SEARCH, /* likewise, and if that fails with any set of devices: see binding.h */
};

struct berth_socket {
	uint32_t cores;	      /* that the job may use */
	uint32_t restricted;  /* how many of them are restricted to jobs with GPUs */
	uint32_t taken;	      /* that it does use */
	uint16_t open;	      /* that it could use, before a choice of devices or sockets */
	uint16_t locked;      /* restricted cores that it has yet to unlock */
	bool bound;	      /* its devices serve the job */
	uint32_t device_cpus; /* that a search has set aside for the devices near it */
	uint64_t supply;      /* of the GRES being fitted */
	const struct berth_gres_request
		*bound_by; /* the GRES request that bound it first, if any */
};

struct berth_fit_work {
	const struct berth_shape *shape;
	const struct berth_demand *demand;
	const struct berth_state *state;
	const struct berth_node *node;
	struct berth_socket *sockets;
	uint64_t *whole;     /* for a whole-node job: the cores that it gets */
	uint64_t *slots;     /* for a placing that is only a trial */
	uint64_t memory;     /* free */
	uint32_t threads;    /* CPUs of a core that the job can use */
	uint32_t task_cores; /* cores of each task, if tasks do not share cores; else 0 */
	uint32_t socket_limit, core_limit, cpu_limit;
	uint32_t cores, cpus, tasks; /* the most that the node can give */
	uint32_t least_tasks;	     /* the shape's, but for a node that is to take a remainder */
	uint32_t balanced_tasks;     /* the most that go well with its GRES */
	uint32_t bound_sockets;	     /* 0 if no device is tied to any */
	bool count_only;	     /* none of its GRES has a bearing on which cores it gets */
	uint64_t effort;	     /* grows with each step of a search */
	uint64_t effort_limit;	     /* at which searches give up; 0 for none */
	uint64_t memo_effort;	     /* that this query has spent on searches for node fits */
	uint64_t gres[BERTH_MAX_GRES];
};

/* False if memory is short. */
bool berth_fit_work_init(struct berth_cluster *cluster);

/* Safe after a failed start, or none. */
void berth_fit_work_free(struct berth_cluster *cluster);

#endif
