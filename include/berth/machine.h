/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * machine: what a cluster is made of. These descriptions are input to
 * berth_cluster_create(), which copies what it keeps.
 *
 * Sets of nodes and of cores are bitstrings: see bitstring.h. A *hole* is an index that has no
 * node; a node with 0 sockets, cores or threads is one.
 */
#ifndef BERTH_MACHINE_H
#define BERTH_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In a slot: no socket in particular, no device number, or no twin. 0 is a real index there. */
#define BERTH_NONE UINT16_MAX

enum berth_slot_flag {
	BERTH_SLOT_GPU = 1,
	BERTH_SLOT_SHARED = 2,	    /* a device's shards or MPS percentage */
	BERTH_SLOT_ONE_AT_ONCE = 4, /* only one of a node's devices may be shared out at a time */
	BERTH_SLOT_NO_CONSUME = 8,
	BERTH_SLOT_COUNT_ONLY = 16, /* does not spread a job over sockets, even if it is a device */
};

/* One device, the shares of one device, or a supply of something that is only counted. */
struct berth_slot {
	uint64_t capacity;
	uint32_t name;	 /* any number that stands for "gpu", say */
	uint32_t type;	 /* likewise for "a100"; 0 if it has none */
	uint16_t device; /* its number among the devices of that name, or BERTH_NONE */
	uint16_t twin;	 /* the slot that is the same hardware, whole or shared; or BERTH_NONE */
	uint16_t first_socket, last_socket; /* where it is attached, or BERTH_NONE */
	uint64_t flags;
};

/* Cores are numbered socket by socket. */
struct berth_node {
	uint64_t memory;   /* MB that jobs may have */
	uint64_t features; /* any number, equal for nodes that have the same features */
	uint32_t weight;   /* lighter nodes are used first */
	uint16_t boards;
	uint16_t sockets; /* on all boards together */
	uint16_t cores_per_socket;
	uint16_t threads;	/* CPUs on a core */
	uint16_t cores_per_gpu; /* restricted cores that each GPU unlocks */
	uint16_t slot_count;
	const uint64_t *specialised; /* cores kept for the system, or NULL */
	const uint64_t *restricted;  /* cores kept for jobs with GPUs, or NULL */
	const struct berth_slot *slots;
	const uint8_t *links; /* slot_count rows: how well two slots are linked; or NULL */
	/* Bit slot * sockets + socket: the slot skips that socket of its range. Or NULL. */
	const uint64_t *gaps;
};

enum berth_network {
	BERTH_FLAT,
	BERTH_TREE,
	BERTH_DRAGONFLY,
	BERTH_BLOCKS,
	BERTH_EXCLUSIVE_UNITS, /* leaves for BERTH_WHOLE_BLOCKS; they guide no choice */
};

/* A switch or a block. Leaves have level 0; a higher unit is the union of some leaves. */
struct berth_unit {
	const uint64_t *nodes;
	uint32_t level;
	uint32_t size; /* blocks only: the planned number of nodes at this level */
};

struct berth_machine {
	uint32_t node_count;
	/* Fills *node, whose arrays need last only until the next call; false for a hole. */
	bool (*describe)(void *context, uint32_t index, struct berth_node *node);
	void *context;
	enum berth_network network;
	uint32_t unit_count;
	const struct berth_unit *units;
};

#ifdef __cplusplus
}
#endif

#endif
