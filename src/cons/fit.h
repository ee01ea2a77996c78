/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How one shape fits one node. All of it works on counts by socket, and so holds
 * for every node in the same state; only berth_name_cores() looks at a real one.
 */
#ifndef BERTH_CONS_FIT_H
#define BERTH_CONS_FIT_H

#include "cons/fit/shape.h"

enum berth_reach {
	BERTH_NEAR,   /* only cores beside the devices, with tasks spread evenly over these */
	BERTH_FULL,   /* whatever the request allows */
	BERTH_SEARCH, /* likewise, and if that fails with any set of devices: see binding.h */
};

struct berth_socket {
	uint32_t cores;	     /* that the job may use */
	uint32_t restricted; /* how many of them are restricted to jobs with GPUs */
	uint32_t taken;	     /* that it does use */
	uint16_t open;	     /* that it could use, before a choice of devices or sockets */
	uint16_t locked;     /* restricted cores that it has yet to unlock */
	bool bound;	     /* its devices serve the job */
	uint64_t supply;     /* of the GRES in quota */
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
	uint64_t gres[BERTH_MAX_GRES];
};

/* A job that has the whole node has the cores beside every device. */
static inline bool berth_binds(const struct berth_demand *demand)
{
	return (demand->flags & (BERTH_ENFORCE_BINDING | BERTH_WHOLE_NODE)) ==
	       BERTH_ENFORCE_BINDING;
}

/* Whether the devices that a job gets on a node decide which cores it may have there. */
static inline bool berth_devices_decide(const struct berth_demand *demand,
					const struct berth_node_class *node_class)
{
	return demand->flags & BERTH_ENFORCE_BINDING || node_class->restricted;
}

static inline bool berth_serves(const struct berth_slot *slot,
				const struct berth_gres_request *gres_request)
{
	return slot->name == gres_request->name &&
	       (!gres_request->type || slot->type == gres_request->type);
}

/* A slot that is attached to no socket in particular is near all. */
static inline bool berth_is_near(const struct berth_node *node, uint32_t slot, uint32_t socket)
{
	const struct berth_slot *device = &node->slots[slot];

	if (device->first_socket == BERTH_NONE)
		return true;
	return device->first_socket <= socket && socket <= device->last_socket &&
	       !(node->gaps && berth_bits_test(node->gaps, (size_t)slot * node->sockets + socket));
}

/* Whether a job that has shares of this device can have none of another. */
static inline bool berth_is_sole_source(const struct berth_demand *demand,
					const struct berth_slot *slot)
{
	return slot->flags & BERTH_SLOT_SHARED && (!(demand->flags & BERTH_SHARES_SPAN_DEVICES) ||
						   slot->flags & BERTH_SLOT_ONE_AT_ONCE);
}

/* What a node with `tasks` gets of a GRES request. `part` is its part, if the GRES request is a job
 * total. */
static inline uint64_t berth_count_for(const struct berth_gres_request *gres_request,
				       uint64_t tasks, uint64_t part)
{
	if (gres_request->basis == BERTH_PER_TASK)
		return tasks * gres_request->each;
	return gres_request->basis == BERTH_PER_JOB ? part : gres_request->least;
}

/* By how much to lower an amount that failed: by one, unless the gap is so wide that this stalls.
 */
static inline uint64_t berth_step_down(uint64_t amount, uint64_t least)
{
	return amount - least > 64 ? (amount - least) / 2 : 1;
}

/* fit.c: false means that the node is of no use. */
bool berth_fit_cpus(struct berth_fit_work *fit, const struct berth_shape *shape,
		    const struct berth_state *state);
bool berth_fit_measure(struct berth_fit_work *fit);
uint64_t berth_fit_cores_for(const struct berth_fit_work *fit, uint64_t tasks, uint64_t cpus);
uint32_t berth_fit_charged_threads(const struct berth_fit_work *fit);

/* gres.c: `limits` caps each GRES request, and may be NULL. */
bool berth_fit_gres(struct berth_fit_work *fit, enum berth_reach reach, const uint64_t *limits);
uint64_t berth_slot_spare(const struct berth_fit_work *fit,
			  const struct berth_gres_request *gres_request, uint32_t slot);
uint32_t berth_slot_socket(const struct berth_fit_work *fit, const struct berth_slot *slot);
/* Whether a GPU of a type that the job asks for, whole or in shares, is near; free or not. */
bool berth_has_wanted_gpu(const struct berth_fit_work *fit, uint32_t socket);
uint64_t berth_cpus_beside(const struct berth_fit_work *fit,
			   const struct berth_gres_request *gres_request, enum berth_reach reach);

/* sockets.c: the first two cut each socket's cores down; the others set what is taken. */
void berth_keep_first_cores(struct berth_fit_work *fit, uint64_t cores);
void berth_keep_bound_cores(struct berth_fit_work *fit, uint64_t cores);
void berth_pack_sockets(struct berth_fit_work *fit, uint32_t cores);
void berth_cycle_sockets(struct berth_fit_work *fit, uint32_t cores);
/* Starts again from each socket's `open` cores, and uses at least that many sockets. */
void berth_spread_sockets(struct berth_fit_work *fit, uint32_t cores, uint32_t sockets);
void berth_name_cores(const struct berth_fit_work *fit, const struct berth_node_usage *node_usage,
		      uint64_t *cores);

/* devices.c: adds `count` of one GRES to `slots`, near the cores taken. */
struct berth_device_request {
	const struct berth_gres_request *gres_request;
	uint64_t count;
	uint32_t tasks;
	uint32_t preferred_slot; /* the slot that the packing policy would share out, or BERTH_NONE
				  */
	uint64_t *slots;
};
bool berth_take_devices(const struct berth_fit_work *fit, const struct berth_device_request *asked);

#endif
