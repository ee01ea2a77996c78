/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * request: what a job asks for. Zero means "not asked", except where a field gives a minimum.
 */
#ifndef BERTH_REQUEST_H
#define BERTH_REQUEST_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Kinds of GRES in one request. */
#define BERTH_MAX_GRES 32

/* The unit in which CPUs are given out: Slurm's CR_CPU, CR_Core and CR_Socket. */
enum berth_grain {
	BERTH_BY_CPU,
	BERTH_BY_CORE,
	BERTH_BY_SOCKET,
};

enum berth_sharing {
	BERTH_OWN_CORES,    /* shares nodes, but no core */
	BERTH_SHARED_CORES, /* shares cores with jobs like itself */
	BERTH_OWN_NODES,    /* from a partition that allows one job on a node */
};

enum berth_partition_flag {
	BERTH_TIERS_APPLY = 1,	  /* preemption goes by partition: keep off higher tiers' cores */
	BERTH_NEVER_YIELDS = 2,	  /* with that: no other partition may have its cores */
	BERTH_SUSPENDS_LOWER = 4, /* with that: a lower tier's cores are had only by preemption */
};

struct berth_partition {
	uint16_t id; /* from 1 */
	uint16_t tier;
	uint16_t depth; /* how many of its jobs may share a core; at least 1 */
	uint16_t flags;
};

enum berth_demand_flag {
	BERTH_WHOLE_NODE = 1 << 0,
	BERTH_ALL_MEMORY = 1 << 1,
	BERTH_OVERCOMMIT = 1 << 2,	 /* tasks beyond a node's first need no CPUs */
	BERTH_ENFORCE_BINDING = 1 << 3,	 /* only cores beside the job's devices */
	BERTH_SPECIALISE = 1 << 4,	 /* spare_cores replaces the node's specialised cores */
	BERTH_SPECIALISE_FIRST = 1 << 5, /* further spare cores are the lowest, not the highest */
	BERTH_SHARES_SPAN_DEVICES = 1 << 6, /* shards may come from several devices */
	BERTH_DEVICE_PER_TASK = 1 << 7,	    /* no two tasks have shards of one device */
	BERTH_LEAST_LOADED_DEVICE = 1 << 8,
	BERTH_LEAST_LOADED_NODE = 1 << 9,
	BERTH_MIN_CPUS_UNCHARGED = 1 << 10, /* a node must have min_cpus free, but keeps them */
	BERTH_NEAR_CORES_ONLY = 1 << 11, /* only cores on the fewest sockets that hold its GRES */
	/* With enforced binding: charged whole cores, and one on each socket if its GRES are on
	 * none. */
	BERTH_BIND_WHOLE_CORES = 1 << 12,
};

/* What a job asks of each node. It has no padding, and is compared as bytes. */
struct berth_demand {
	uint64_t memory;	 /* MB on each node */
	uint64_t memory_per_cpu; /* MB */
	uint32_t flags;
	uint32_t min_cpus;		/* on each node, however few its tasks */
	uint32_t partition_cpus;	/* the most that its partition's jobs may hold on a node */
	uint32_t partition_socket_cpus; /* and on a socket */
	uint16_t cpus_per_task;		/* at least 1 */
	uint16_t tasks_per_node;
	uint16_t tasks_per_socket;
	uint16_t tasks_per_core;
	uint16_t threads_per_core;
	uint16_t sockets;	   /* a node must have this many sockets... */
	uint16_t cores_per_socket; /* ...with this many cores free */
	uint16_t spare_cores;	   /* left to the system: -S */
	uint16_t spare_threads;	   /* likewise: --thread-spec */
	uint16_t grain;		   /* enum berth_grain */
	uint16_t sharing;	   /* enum berth_sharing */
	uint16_t unused;
};

/* One GRES. Every node of the job gets at least one of it. */
struct berth_gres {
	uint32_t name;
	uint32_t type; /* 0 for any */
	uint64_t per_job, per_node, per_socket, per_task;
	uint64_t memory_each; /* MB; replaces the demand's memory */
	uint32_t cpus_each;
	uint32_t tasks_each;
};

enum berth_request_flag {
	BERTH_CONTIGUOUS = 1 << 0,
	BERTH_IGNORE_NETWORK = 1 << 1,
	BERTH_LAST_NODES_FIRST = 1 << 2,
	BERTH_PACK_SOCKETS = 1 << 3, /* fill sockets instead of alternating between them */
	BERTH_WHOLE_BLOCKS = 1 << 4,
	BERTH_SPREAD_SEGMENTS = 1 << 5,	     /* no two in one leaf */
	BERTH_CONSOLIDATE_SEGMENTS = 1 << 6, /* all in one block of the least size that could do */
	BERTH_SPREAD_TASKS = 1 << 7, /* evenly over its nodes, instead of filling the first */
	/* With enforced binding, a node gives CPUs for all the tasks that fit beside its GRES... */
	BERTH_FILL_BOUND_CORES = 1 << 8,
	BERTH_FILL_WITHIN_TOTAL = 1 << 9, /* ...as far as the job's total of CPUs leaves room */
};

struct berth_request {
	struct berth_demand demand;
	struct berth_partition partition;
	uint32_t flags;
	uint32_t tasks; /* 0: one on each node, or tasks_per_node */
	uint32_t min_nodes;
	uint32_t wanted_nodes; /* as many as this if they are free */
	uint32_t max_nodes;
	uint32_t plane;	  /* tasks are dealt to nodes in groups of this size */
	uint32_t segment; /* nodes come in groups of this size, each in a block; ignored if above
			     min_nodes */
	uint32_t max_switches; /* leaf switches */
	uint32_t gres_count;
	uint32_t size_limit; /* bits in `sizes` */
	const struct berth_gres *gres;
	const uint64_t *sizes;		/* if set: the allowed node counts below size_limit */
	const uint64_t *required;	/* nodes, or NULL */
	const uint16_t *required_tasks; /* if set: the tasks on each required node, in order */
};

#ifdef __cplusplus
}
#endif

#endif
