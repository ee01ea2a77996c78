/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The inside of a cluster.
 *
 * The one record of usage is each node's list of node allocations. All else is derived
 * from it and can be thrown away: a *state* sums up a node as far as fitting
 * cares, and is shared by all nodes that are alike; a *view* gives every node's
 * state under one view key for what counts as taken.
 */
#ifndef BERTH_CONS_INDEX_H
#define BERTH_CONS_INDEX_H

#include <berth/bitstring.h>
#include <berth/decide.h>

#include <stdlib.h>
#include <string.h>

#define BERTH_VIEWS 16

static inline uint64_t berth_min(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t berth_max(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

/* Arithmetic on what users ask for saturates instead of wrapping. */
static inline uint64_t berth_less(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

static inline uint64_t berth_plus(uint64_t a, uint64_t b)
{
	return a + b < a ? UINT64_MAX : a + b;
}

static inline uint64_t berth_times(uint64_t a, uint64_t b)
{
	uint64_t product;

	return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static inline uint64_t berth_divide_up(uint64_t a, uint64_t b)
{
	return a / b + (a % b != 0);
}

/* `size` is a multiple of 8. */
static inline uint64_t berth_hash(uint64_t hash, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i += sizeof(uint64_t)) {
		uint64_t word;

		memcpy(&word, (const char *)bytes + i, sizeof(word));
		hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
		hash ^= hash >> 29;
	}
	return hash;
}

/* Nodes of equal capacity. */
struct berth_node_class {
	struct berth_node node;
	uint32_t index;
	uint32_t cores;
	uint32_t words;	       /* in a set of its cores */
	uint32_t usable_cores; /* not specialised */
	uint32_t alloc_size;
	uint32_t node_count;
	uint32_t least_weight; /* of its nodes */
	bool affine;	       /* some device is attached to particular sockets */
	bool wide;	       /* some device is attached to several */
	uint64_t *general;     /* cores open to any job */
	uint64_t *restricted;  /* cores open to jobs with GPUs; NULL if there are none */
	uint64_t hash;
};

/* A running or suspended job. */
struct berth_job_entry {
	struct berth_job job;
	struct berth_job_entry *next; /* in its hash bucket */
	uint32_t place;		      /* in the end queue */
	uint32_t preemptee_index;     /* its place in the node fit of victims, if eviction is set */
	uint8_t eviction;
	uint8_t mark; /* enum berth_victim_mark */
	uint32_t node_count;
	uint32_t nodes[];
};

enum berth_victim_mark {
	BERTH_UNMARKED,
	BERTH_MARKED,
	BERTH_MARKED_FINAL, /* marked beyond appeal */
};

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
	uint64_t checksum; /* a sum over the node allocations, to tell nodes apart without reading
			      those */
	uint32_t count, capacity;
	uint32_t weight;
};

static inline struct berth_node_alloc *berth_node_alloc_at(
	const struct berth_node_entry *node_entry, uint32_t index)
{
	return (void *)(node_entry->allocs + (size_t)index * node_entry->node_class->alloc_size);
}

static inline uint64_t berth_node_alloc_checksum(const struct berth_node_entry *node_entry,
						 const struct berth_node_alloc *alloc)
{
	size_t words =
		(size_t)node_entry->node_class->words + node_entry->node_class->node.slot_count;
	uint64_t head[] = { (uintptr_t)alloc->job_entry, alloc->memory };

	return berth_hash(berth_hash(0, head, sizeof(head)), alloc->data, words * sizeof(uint64_t));
}

static inline uint64_t berth_consumed(const struct berth_node_class *node_class,
				      const struct berth_share *share, uint32_t slot)
{
	return share->slots && !(node_class->node.slots[slot].flags & BERTH_SLOT_NO_CONSUME)
		       ? share->slots[slot]
		       : 0;
}

enum berth_state_flag {
	BERTH_HAS_OWN_CORES = 1 << BERTH_OWN_CORES,
	BERTH_HAS_FOREIGN_SHARER = 1 << BERTH_SHARED_CORES,
	BERTH_HAS_OWN_NODES = 1 << BERTH_OWN_NODES,
	BERTH_HAS_JOB = 1 << 3,
	BERTH_HAS_GRES_USED = 1 << 4,
	BERTH_HAS_FREE_GPU = 1 << 5,
	BERTH_COUNTS_PARTITION = 1 << 6,
};

/*
 * The use of each slot follows, and then 16-bit counts by socket: free general
 * cores, free kept cores if the class has any, and the partition's cores if the
 * view counts them. Equal states have equal addresses.
 */
struct berth_state {
	const struct berth_node_class *node_class;
	uint64_t memory_used;
	uint32_t weight;
	uint32_t free_cpus;
	uint32_t flags;
	uint32_t size; /* bytes */
	uint64_t used[];
};

static inline const uint16_t *berth_state_general(const struct berth_state *state)
{
	return (const uint16_t *)(state->used + state->node_class->node.slot_count);
}

static inline const uint16_t *berth_state_restricted(const struct berth_state *state)
{
	return berth_state_general(state) + state->node_class->node.sockets;
}

static inline const uint16_t *berth_state_partition(const struct berth_state *state)
{
	return berth_state_restricted(state) +
	       (state->node_class->restricted ? state->node_class->node.sockets : 0);
}

enum berth_layer {
	BERTH_LAYER_IDLE,   /* a core in use is taken */
	BERTH_LAYER_EMPTY,  /* nothing is taken */
	BERTH_LAYER_SHARED, /* only cores that the partition may not share are taken */
};

/* What counts as taken. It has no padding, and is compared as bytes. */
struct berth_view_key {
	struct berth_partition partition; /* zero where it makes no difference */
	uint16_t depth;			  /* shared: the partition's jobs that a core may have */
	uint8_t layer;
	bool counts_partition;
	bool evicts; /* every job on node fit is gone */
	uint8_t unused[3];
};

/* Which jobs a query treats as gone, beyond what its view key says. */
struct berth_moment {
	int64_t time;	     /* those that end by then */
	uint32_t preemptees; /* those before this place in the node fit... */
	bool suspend_only;   /* ...or only the ones among them that can be suspended */
	bool marked;
};

#define BERTH_PRESENT ((struct berth_moment){ .time = BERTH_AT_ONCE })

/* Nodes within one word of a node set that are in the same state. */
struct berth_state_group {
	const struct berth_state *state;
	uint64_t nodes;
	uint32_t free_cpus; /* the state's, so that a scan can pass it by unread */
};

struct berth_view {
	struct berth_view_key view_key;
	uint64_t serial; /* new whenever the view key is */
	uint64_t last_used;
	bool any_stale;
	uint32_t last_futures_node; /* the node whose futures were last made */
	uint64_t *stale;
	uint8_t *state_group_counts; /* for each word; nodes with no free core are in no state group
				      */
	uint32_t *most_free;	     /* for each word: CPUs on any one node */
	struct berth_state_group *state_groups; /* the first of every word, then the second, ... */
	const struct berth_state **states;
	const struct berth_state **
		*futures; /* after 0, 1, ... node allocations end; made on demand */
};

/* A node's usage, added up one node allocation at a time. */
struct berth_node_usage {
	const struct berth_node_entry *node_entry;
	const struct berth_view_key *view_key;
	uint64_t memory;
	uint32_t flags;
	uint64_t *taken, *busy, *partition, *temp; /* cores */
	uint64_t *slots;
	uint16_t *depths;
};

/* Every state, stored once, in memory that is all released together. */
struct berth_state_table {
	const struct berth_state **table;
	size_t table_size, count;
	struct berth_chunk *chunks, *spare;
	size_t chunk_used, bytes;
	struct berth_state *draft;
};

struct berth_job_end {
	int64_t end;
	struct berth_job_entry *job_entry; /* NULL once it has gone */
};

/* Jobs by key, and by end. Sorting waits until someone looks ahead. */
struct berth_job_table {
	struct berth_job_entry **buckets;
	uint32_t bucket_count, count;
	struct berth_job_end *end_queue;
	uint32_t end_count, sorted, capacity;
	size_t allocs;
	uint32_t whole_block_jobs;
};

struct berth_preemptee {
	struct berth_victim victim;
	struct berth_job_entry *job_entry; /* NULL if it is unknown or has gone */
	bool tried;			   /* its mark may be set */
};

struct berth_cluster {
	uint32_t node_count, words;
	uint64_t version; /* changes whenever anything derived may be out of date */
	uint64_t clock;	  /* counts uses, for the caches */
	bool short_of_memory;
	struct berth_node_entry *nodes;
	uint64_t *present, *changed;
	struct berth_shape_table *shapes;
	struct berth_scratch *scratch;
	struct berth_packing *packing;
	struct berth_topology *topologies;
	struct berth_topology *topology; /* the query's; NULL for a flat network */
	struct berth_node_class **classes;
	uint32_t class_count;
	struct {
		uint32_t cpus, cores, sockets, slots;
	} most;		      /* on any node */
	uint32_t fewest_cpus; /* that any node has for jobs */
	struct berth_preemptee *preemptees;
	uint32_t preemptee_count;
	struct berth_victim *victims; /* the victims of the last decision */
	struct berth_job_table jobs;
	struct berth_state_table states;
	struct berth_node_usage node_usage;
	uint32_t view_count;
	struct berth_view views[BERTH_VIEWS];
};

/* machine.c */
bool berth_machine_read(struct berth_cluster *cluster, const struct berth_machine *machine);
void berth_machine_free(struct berth_cluster *cluster);

/* usage.c */
struct berth_job_entry *berth_job_find(const struct berth_cluster *cluster, const void *key);
void berth_job_table_free(struct berth_cluster *cluster);

/* victims.c: applies to the jobs that are attached to it too. */
void berth_mark_victim(struct berth_cluster *cluster, const struct berth_job_entry *job_entry,
		       enum berth_victim_mark mark);
/* Clears the mark of the first `end` on node fit. A decision, if given, gets the marked as victims.
 */
void berth_marks_clear(struct berth_cluster *cluster, uint32_t end,
		       struct berth_decision *decision);

/* end queue.c */
bool berth_end_queue_add(struct berth_job_table *jobs, struct berth_job_entry *job_entry);
void berth_end_queue_sort(struct berth_cluster *cluster);

/* load.c */
bool berth_node_usage_init(struct berth_cluster *cluster);
void berth_node_usage_free(struct berth_cluster *cluster);
enum berth_eviction berth_eviction_at(const struct berth_node_alloc *alloc,
				      const struct berth_view_key *view_key,
				      const struct berth_moment *moment);
struct berth_node_usage *berth_node_usage_begin(struct berth_cluster *cluster, uint32_t node,
						const struct berth_view_key *view_key);
void berth_node_usage_add(struct berth_node_usage *node_usage, const struct berth_node_alloc *alloc,
			  const struct berth_moment *moment);
struct berth_node_usage *berth_node_usage_at(struct berth_cluster *cluster, uint32_t node,
					     const struct berth_view_key *view_key,
					     const struct berth_moment *moment);
void berth_node_usage_withhold(struct berth_node_usage *node_usage, uint32_t node,
			       const struct berth_overlay *overlay);

/* state.c: when memory is short, these set short_of_memory and give NULL or a full node. */
bool berth_states_init(struct berth_cluster *cluster);
void berth_states_free(struct berth_cluster *cluster);
bool berth_states_need_clearing(const struct berth_cluster *cluster);
void berth_states_clear(struct berth_cluster *cluster);
void *berth_states_allocate(struct berth_cluster *cluster, size_t size);
const struct berth_state *berth_state_of(struct berth_cluster *cluster,
					 const struct berth_node_usage *node_usage);

/* view.c */
struct berth_view *berth_view_for(struct berth_cluster *cluster,
				  const struct berth_view_key *view_key);
const struct berth_state *const *berth_view_futures(struct berth_cluster *cluster,
						    struct berth_view *view, uint32_t node);
void berth_views_touch(struct berth_cluster *cluster, const struct berth_job_entry *job_entry,
		       bool evicting_only);
/* NULL if there is none. It may be stale. */
struct berth_view *berth_view_find(struct berth_cluster *cluster,
				   const struct berth_view_key *view_key);
void berth_views_reset(struct berth_cluster *cluster);
void berth_views_free(struct berth_cluster *cluster);

#endif
