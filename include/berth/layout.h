/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * layout: which node runs which task.
 *
 * Two of Slurm's rules live here. berth_layout_deal() splits an allocation's
 * tasks over its nodes. berth_layout_create() lays out a step as srun does: it
 * deals too, but then overfills nodes if it must, and numbers the tasks.
 *
 * A function that returns text returns NULL on success. On failure it returns
 * the cause, a constant, and leaves its result alone. Time and memory grow with
 * tasks plus nodes.
 */
#ifndef BERTH_LAYOUT_H
#define BERTH_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BERTH_LAYOUT_MAX_NODES 1048576
#define BERTH_LAYOUT_MAX_TASKS 16777216

/* One node's part of the tasks. */
struct berth_task_quota {
	uint32_t tasks;	 /* dealt so far */
	uint32_t room;	 /* the most that it may be dealt */
	uint32_t stride; /* in each round it is filled to the next multiple of this; at least 1 */
};

/*
 * Deals further tasks to the quotas, round by round, and returns how many found
 * no room. Time grows with quotas times the logarithm of the tasks on one.
 */
uint64_t berth_layout_deal(struct berth_task_quota *quotas, uint32_t count, uint64_t tasks);

enum berth_spread {
	BERTH_SPREAD_UNSET, /* over nodes, this acts as block */
	BERTH_SPREAD_BLOCK,
	BERTH_SPREAD_CYCLIC,
	BERTH_SPREAD_FULL_CYCLIC, /* not over nodes */
	BERTH_SPREAD_PLANE,	  /* only over nodes */
	BERTH_SPREAD_ARBITRARY,	  /* likewise */
};

enum berth_filling {
	BERTH_FILL_AS_CONFIGURED,
	BERTH_FILL_PACK, /* block fills a node before it goes on to the next */
	BERTH_FILL_NO_PACK,
};

/* srun's --distribution. Sockets and cores have no bearing on a layout, which only keeps them. */
struct berth_distribution {
	enum berth_spread nodes, sockets, cores;
	enum berth_filling filling;
	uint32_t plane;
};

/* Reads any of srun's spellings, such as "block:*:fcyclic,Pack" or "plane=4". */
const char *berth_distribution_parse(struct berth_distribution *distribution, const char *text);

/* Writes a valid distribution's spelling as snprintf() would, and returns the whole length. */
size_t berth_distribution_format(char *text, size_t room,
				 const struct berth_distribution *distribution);

/* A number for each node. With no values, every node's is 1. */
struct berth_counts {
	uint32_t length;
	const uint32_t *values;
	const uint32_t *repeats; /* how many nodes in a row have each value; NULL for one */
};

struct berth_step {
	uint32_t node_count;
	const char *const *names;
	uint32_t tasks;
	uint32_t tasks_per_node; /* 0 for no cap. As in Slurm, it is multiplied by CPUs per task. */
	struct berth_counts cpus, cpus_per_task;
	struct berth_distribution distribution;
	bool pack_nodes;       /* the cluster has CR_Pack_Nodes */
	const uint32_t *hosts; /* for an arbitrary distribution: the node of each task */
};

/* It never changes, and holds its own copy of the names. */
struct berth_layout;

/* Lays out the step. The caller destroys *layout. */
const char *berth_layout_create(struct berth_layout **layout, const struct berth_step *step);

/* Gives each node so many tasks, which may be none, numbered in blocks. */
const char *berth_layout_from_counts(struct berth_layout **layout, const char *const *names,
				     uint32_t node_count, const struct berth_counts *tasks);

/* NULL if memory is short. */
struct berth_layout *berth_layout_copy(const struct berth_layout *layout);

/* Accepts NULL. */
void berth_layout_destroy(struct berth_layout *layout);

/* How many nodes it has. This and the next six take constant time. */
uint32_t berth_layout_node_count(const struct berth_layout *layout);

/* How many tasks it has. */
uint32_t berth_layout_task_count(const struct berth_layout *layout);

/* The distribution that it was made with. */
struct berth_distribution berth_layout_distribution(const struct berth_layout *layout);

/* NULL if there is no such node. */
const char *berth_layout_node_name(const struct berth_layout *layout, uint32_t node);

/* The node that runs the task; UINT32_MAX if there is no such task. */
uint32_t berth_layout_node_of(const struct berth_layout *layout, uint32_t task);

/* That node's name; NULL if there is no such task. */
const char *berth_layout_host_of(const struct berth_layout *layout, uint32_t task);

/* The node's *count tasks, lowest first; NULL if there is no such node. */
const uint32_t *berth_layout_tasks_on(const struct berth_layout *layout, uint32_t node,
				      uint32_t *count);

/* Returns the size of the packed form, and writes it if there is room. It suits any machine. */
size_t berth_layout_pack(void *bytes, size_t room, const struct berth_layout *layout);

/* Rejects input that is cut, corrupt, too long or of another version. */
const char *berth_layout_unpack(struct berth_layout **layout, const void *bytes, size_t size);

#ifdef __cplusplus
}
#endif

#endif
