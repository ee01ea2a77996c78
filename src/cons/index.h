/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The inside of a cluster.
 *
 * The one record of usage is each node's list of holdings. All else is derived
 * from it and can be thrown away: a *state* sums up a node as far as fitting
 * cares, and is shared by all nodes that are alike; a *view* gives every node's
 * state under one rule for what counts as taken.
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
struct berth_kind {
	struct berth_node node;
	uint32_t index;
	uint32_t cores;
	uint32_t words;	       /* in a set of its cores */
	uint32_t usable_cores; /* not specialised */
	uint32_t holding_size;
	uint32_t node_count;
	uint32_t least_weight; /* of its nodes */
	bool affine;	       /* some device is attached to particular sockets */
	bool wide;	       /* some device is attached to several */
	uint64_t *general;     /* cores open to any job */
	uint64_t *kept;	       /* cores open to jobs with GPUs; NULL if there are none */
	uint64_t hash;
};

/* A running or suspended job. */
struct berth_tenant {
	struct berth_job job;
	struct berth_tenant *next; /* in its hash bucket */
	uint32_t place;		   /* in the calendar */
	uint32_t victim;	   /* its place in the offer of victims, if eviction is set */
	uint8_t eviction;
	uint8_t doom; /* enum berth_doom */
	uint32_t node_count;
	uint32_t nodes[];
};

enum berth_doom {
	BERTH_SPARED,
	BERTH_DOOMED,
	BERTH_LOST, /* doomed beyond appeal */
};

/* One job's part of one node. Its cores follow, and then what it has of each slot. */
struct berth_holding {
	struct berth_tenant *tenant;
	int64_t end;
	uint64_t memory;
	struct berth_partition partition;
	uint8_t sharing;
	bool suspended;
	bool whole_blocks;
	uint64_t data[];
};

struct berth_host {
	const struct berth_kind *kind; /* NULL for a hole */
	char *holdings;		       /* in order of end */
	uint64_t print; /* a sum over the holdings, to tell nodes apart without reading those */
	uint32_t count, room;
	uint32_t weight;
};

static inline struct berth_holding *berth_holding_at(const struct berth_host *host, uint32_t index)
{
	return (void *)(host->holdings + (size_t)index * host->kind->holding_size);
}

static inline uint64_t berth_holding_print(const struct berth_host *host,
					   const struct berth_holding *holding)
{
	size_t words = (size_t)host->kind->words + host->kind->node.slot_count;
	uint64_t head[] = { (uintptr_t)holding->tenant, holding->memory };

	return berth_hash(berth_hash(0, head, sizeof(head)), holding->data,
			  words * sizeof(uint64_t));
}

static inline uint64_t berth_consumed(const struct berth_kind *kind,
				      const struct berth_share *share, uint32_t slot)
{
	return share->slots && !(kind->node.slots[slot].flags & BERTH_SLOT_NO_CONSUME)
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
 * cores, free kept cores if the kind has any, and the partition's cores if the
 * view counts them. Equal states have equal addresses.
 */
struct berth_state {
	const struct berth_kind *kind;
	uint64_t memory_used;
	uint32_t weight;
	uint32_t free_cpus;
	uint32_t flags;
	uint32_t size; /* bytes */
	uint64_t used[];
};

static inline const uint16_t *berth_state_general(const struct berth_state *state)
{
	return (const uint16_t *)(state->used + state->kind->node.slot_count);
}

static inline const uint16_t *berth_state_kept(const struct berth_state *state)
{
	return berth_state_general(state) + state->kind->node.sockets;
}

static inline const uint16_t *berth_state_partition(const struct berth_state *state)
{
	return berth_state_kept(state) + (state->kind->kept ? state->kind->node.sockets : 0);
}

enum berth_layer {
	BERTH_LAYER_IDLE,   /* a core in use is taken */
	BERTH_LAYER_EMPTY,  /* nothing is taken */
	BERTH_LAYER_SHARED, /* only cores that the partition may not share are taken */
};

/* What counts as taken. It has no padding, and is compared as bytes. */
struct berth_rule {
	struct berth_partition partition; /* zero where it makes no difference */
	uint16_t depth;			  /* shared: the partition's jobs that a core may have */
	uint8_t layer;
	bool counts_partition;
	bool evicts; /* every job on offer is gone */
	uint8_t unused[3];
};

/* Which jobs a query treats as gone, beyond what its rule says. */
struct berth_moment {
	int64_t time;	   /* those that end by then */
	uint32_t victims;  /* those before this place in the offer... */
	bool suspend_only; /* ...or only the ones among them that can be suspended */
	bool doomed;
};

#define BERTH_PRESENT ((struct berth_moment){ .time = BERTH_AT_ONCE })

/* Nodes within one word of a node set that are in the same state. */
struct berth_flock {
	const struct berth_state *state;
	uint64_t nodes;
	uint32_t free_cpus; /* the state's, so that a scan can pass it by unread */
};

struct berth_view {
	struct berth_rule rule;
	uint64_t serial; /* new whenever the rule is */
	uint64_t last_used;
	bool any_stale;
	uint32_t last_foreseen; /* the node whose futures were last made */
	uint64_t *stale;
	uint8_t *flock_counts;	    /* for each word; nodes with no free core are in no flock */
	uint32_t *most_free;	    /* for each word: CPUs on any one node */
	struct berth_flock *flocks; /* the first of every word, then the second, ... */
	const struct berth_state **states;
	const struct berth_state ***futures; /* after 0, 1, ... holdings end; made on demand */
};

/* A node's usage, added up one holding at a time. */
struct berth_load {
	const struct berth_host *host;
	const struct berth_rule *rule;
	uint64_t memory;
	uint32_t flags;
	uint64_t *taken, *busy, *partition, *scratch; /* cores */
	uint64_t *slots;
	uint16_t *depths;
};

/* Every state, stored once, in memory that is all released together. */
struct berth_states {
	const struct berth_state **table;
	size_t table_size, count;
	struct berth_chunk *chunks, *spare;
	size_t chunk_used, bytes;
	struct berth_state *draft;
};

struct berth_entry {
	int64_t end;
	struct berth_tenant *tenant; /* NULL once it has gone */
};

/* Jobs by key, and by end. Sorting waits until someone looks ahead. */
struct berth_tenants {
	struct berth_tenant **buckets;
	uint32_t bucket_count, count;
	struct berth_entry *calendar;
	uint32_t entries, sorted, room;
	size_t holdings;
	uint32_t whole_block_jobs;
};

struct berth_offered {
	struct berth_victim victim;
	struct berth_tenant *tenant; /* NULL if it is unknown or has gone */
	bool tried;		     /* its doom may be set */
};

struct berth_cluster {
	uint32_t node_count, words;
	uint64_t version; /* changes whenever anything derived may be out of date */
	uint64_t clock;	  /* counts uses, for the caches */
	bool short_of_memory;
	struct berth_host *hosts;
	uint64_t *present, *changed;
	struct berth_shapes *shapes;
	struct berth_scratch *scratch;
	struct berth_packing *packing;
	struct berth_topology *topologies;
	struct berth_topology *topology; /* the query's; NULL for a flat network */
	struct berth_kind **kinds;
	uint32_t kind_count;
	struct {
		uint32_t cpus, cores, sockets, slots;
	} most;		      /* on any node */
	uint32_t fewest_cpus; /* that any node has for jobs */
	struct berth_offered *offered;
	uint32_t offered_count;
	struct berth_victim *verdict; /* the victims of the last decision */
	struct berth_tenants tenants;
	struct berth_states states;
	struct berth_load load;
	uint32_t view_count;
	struct berth_view views[BERTH_VIEWS];
};

/* machine.c */
bool berth_machine_read(struct berth_cluster *cluster, const struct berth_machine *machine);
void berth_machine_free(struct berth_cluster *cluster);

/* usage.c */
struct berth_tenant *berth_tenant_find(const struct berth_cluster *cluster, const void *key);
void berth_tenants_free(struct berth_cluster *cluster);

/* victims.c: applies to the jobs that are attached to it too. */
void berth_doom(struct berth_cluster *cluster, const struct berth_tenant *tenant,
		enum berth_doom doom);
/* Clears the doom of the first `end` on offer. A decision, if given, gets the doomed as victims. */
void berth_close_trial(struct berth_cluster *cluster, uint32_t end,
		       struct berth_decision *decision);

/* calendar.c */
bool berth_calendar_add(struct berth_tenants *tenants, struct berth_tenant *tenant);
void berth_calendar_sort(struct berth_cluster *cluster);

/* load.c */
bool berth_load_init(struct berth_cluster *cluster);
void berth_load_free(struct berth_cluster *cluster);
enum berth_eviction berth_fate(const struct berth_holding *holding, const struct berth_rule *rule,
			       const struct berth_moment *moment);
struct berth_load *berth_load_begin(struct berth_cluster *cluster, uint32_t node,
				    const struct berth_rule *rule);
void berth_load_add(struct berth_load *load, const struct berth_holding *holding,
		    const struct berth_moment *moment);
struct berth_load *berth_load_at(struct berth_cluster *cluster, uint32_t node,
				 const struct berth_rule *rule, const struct berth_moment *moment);
void berth_load_withhold(struct berth_load *load, uint32_t node,
			 const struct berth_overlay *overlay);

/* state.c: when memory is short, these set short_of_memory and give NULL or a full node. */
bool berth_states_init(struct berth_cluster *cluster);
void berth_states_free(struct berth_cluster *cluster);
bool berth_states_bloated(const struct berth_cluster *cluster);
void berth_states_clear(struct berth_cluster *cluster);
void *berth_states_allocate(struct berth_cluster *cluster, size_t size);
const struct berth_state *berth_state_of(struct berth_cluster *cluster,
					 const struct berth_load *load);

/* view.c */
struct berth_view *berth_view_for(struct berth_cluster *cluster, const struct berth_rule *rule);
const struct berth_state *const *berth_view_futures(struct berth_cluster *cluster,
						    struct berth_view *view, uint32_t node);
void berth_views_touch(struct berth_cluster *cluster, const struct berth_tenant *tenant,
		       bool evicting_only);
/* NULL if there is none. It may be stale. */
struct berth_view *berth_view_find(struct berth_cluster *cluster, const struct berth_rule *rule);
void berth_views_reset(struct berth_cluster *cluster);
void berth_views_free(struct berth_cluster *cluster);

#endif
