/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A node and the allocations on it. These are the only record of usage: all else is derived from
 * them, and can be thrown away.
 */
#ifndef BERTH_CONS_INDEX_NODE_ENTRY_H
#define BERTH_CONS_INDEX_NODE_ENTRY_H

#include "cons/index/job_table.h"
#include "cons/index/machine.h"
#include "core/hash.h"
#include "core/prefetch.h"

#include <berth/cluster.h>

#include <stddef.h>

/* One job's part of one node. Its cores follow, and then what it has of each slot. */
struct berth_node_alloc {
	struct berth_job_entry *job_entry;
	int64_t end;
	uint64_t memory;
	struct berth_partition partition;
	uint8_t sharing;
	bool suspended;
	bool whole_blocks;
	uint64_t data[];
};

struct berth_node_entry {
	const struct berth_node_class *node_class; /* NULL for a hole */
	char *allocs;				   /* in order of end */
	uint64_t checksum; /* of those, to tell nodes apart without reading them */
	uint32_t count, capacity;
	uint32_t weight;
};

/* The allocation at `index`, which must be below the node's count. */
static inline struct berth_node_alloc *berth_node_alloc_at(
	const struct berth_node_entry *node_entry, uint32_t index)
{
	return (void *)(node_entry->allocs + (size_t)index * node_entry->node_class->alloc_size);
}

/* Asks ahead for a node's allocations. */
static inline __attribute__((always_inline)) void berth_node_entry_prefetch(
	const struct berth_node_entry *node_entry)
{
	if (node_entry->count)
		berth_prefetch(node_entry->allocs,
			       (size_t)node_entry->count * node_entry->node_class->alloc_size);
}

/* What one allocation adds to its node's checksum. Its end plays no part. */
static inline uint64_t berth_node_alloc_checksum(const struct berth_node_entry *node_entry,
						 const struct berth_node_alloc *alloc)
{
	size_t words =
		(size_t)node_entry->node_class->words + node_entry->node_class->node.slot_count;
	uint64_t head[] = { (uintptr_t)alloc->job_entry, alloc->memory };

	return berth_hash(berth_hash(0, head, sizeof(head)), alloc->data, words * sizeof(uint64_t));
}

/* How much of a slot a share uses up. */
static inline uint64_t berth_consumed(const struct berth_node_class *node_class,
				      const struct berth_share *share, uint32_t slot)
{
	return share->slots && !(node_class->node.slots[slot].flags & BERTH_SLOT_NO_CONSUME)
		       ? share->slots[slot]
		       : 0;
}

/* Makes sure that one more allocation fits in the list. False if memory is short. */
bool berth_node_entry_grow(struct berth_node_entry *node_entry);

/* Records a job's share. berth_node_entry_grow() must have succeeded. */
void berth_node_entry_add(struct berth_node_entry *node_entry, struct berth_job_entry *job_entry,
			  const struct berth_share *share);

/* Forgets a job's allocation, which must be there. */
void berth_node_entry_remove(struct berth_node_entry *node_entry,
			     const struct berth_job_entry *job_entry);

/* Moves a job's allocation to suit its new end. `buffer` must hold one. */
void berth_node_entry_retime(struct berth_node_entry *node_entry,
			     const struct berth_job_entry *job_entry,
			     struct berth_node_alloc *buffer);

#endif
