/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A *shape* is a request as one node sees it. Requests repeat, so shapes are remembered. */
#ifndef BERTH_CONS_FIT_SHAPE_H
#define BERTH_CONS_FIT_SHAPE_H

#include "cons/fit/job_totals.h"

#include <berth/cluster.h>

#include <stddef.h>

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

#define BERTH_SHAPES 512

struct berth_shape_table {
	struct berth_shape *last; /* Slurm asks about one job many times in a row */
	size_t event_capacity;	  /* in all timelines */
	struct {
		uint64_t hash;
		struct berth_shape *shape;
	} table[BERTH_SHAPES];
};

/* False if memory is short. */
bool berth_shapes_init(struct berth_cluster *cluster);

/* Safe after a failed start, or none. */
void berth_shapes_free(struct berth_cluster *cluster);

/* The shape of a valid request, which lasts until the next call. NULL if memory is short. */
struct berth_shape *berth_shape_of(struct berth_cluster *cluster,
				   const struct berth_request *request,
				   const struct berth_job_totals *job_totals);

#endif
