/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A random, uneven machine and a plain list of its jobs, kept beside a cluster. */
#ifndef BERTH_TESTS_WORLD_H
#define BERTH_TESTS_WORLD_H

#include <berth/bitstring.h>
#include <berth/decide.h>

#include <string.h>

#include "core/hash.h"
#include "support.h"

#define MAX_NODES 140
#define NODE_WORDS BERTH_WORDS(MAX_NODES)
#define MAX_SOCKETS 4
#define CORE_WORDS 2
#define MAX_GPUS 4
#define MAX_SLOTS (2 * MAX_GPUS + 2)
#define MAX_MODELS 4
#define MAX_JOBS 64
#define MAX_UNITS (2 * MAX_NODES + 1)

/* A passing ck_assert() costs a system call, which is too much for inner loops. */
#define REQUIRE(condition) ((condition) ? (void)0 : ck_abort_msg("%s", #condition))

enum gres_name {
	GPU = 1,
	SHARD,
	STOCK,
	LABEL, /* never used up */
};

struct model {
	struct berth_node node;
	uint64_t specialised[CORE_WORDS], restricted[CORE_WORDS];
	struct berth_slot slots[MAX_SLOTS];
	uint8_t links[MAX_SLOTS * MAX_SLOTS];
	uint64_t gaps[BERTH_WORDS(MAX_SLOTS * MAX_SOCKETS)];
};

struct part {
	uint64_t memory, cores[CORE_WORDS], slots[MAX_SLOTS];
};

struct job {
	struct berth_job job;
	bool running;
	uint64_t nodes[NODE_WORDS];
	struct part parts[MAX_NODES];
};

struct world {
	uint64_t seed;
	struct berth_machine machine;
	struct berth_cluster *cluster;
	enum berth_grain grain;
	bool shares_cores;
	bool distinct_ends;
	struct model models[MAX_MODELS];
	const struct berth_node *nodes[MAX_NODES]; /* NULL for a hole */
	uint32_t weights[MAX_NODES];
	uint32_t leaves[MAX_NODES];
	struct berth_unit units[MAX_UNITS];
	uint64_t unit_nodes[MAX_UNITS][NODE_WORDS];
	uint64_t reserved_nodes[NODE_WORDS];
	struct part reserved[MAX_NODES];
	struct job jobs[MAX_JOBS];
	uint32_t preemptee_count;
	struct berth_victim preemptees[MAX_JOBS];
};

/* How each job is to be imagined: BERTH_KEEP for as it is. */
struct evictions {
	enum berth_eviction of[MAX_JOBS];
};

static const struct evictions as_now;

static inline uint32_t below(struct world *world, uint32_t n)
{
	return random_below(&world->seed, n);
}

static inline bool one_in(struct world *world, uint32_t n)
{
	return !below(world, n);
}

/* From 1 to `most`, one time in `n`; else 0. */
static inline uint32_t maybe(struct world *world, uint32_t n, uint32_t most)
{
	return one_in(world, n) ? 1 + below(world, most) : 0;
}

static inline uint32_t cores_of(const struct berth_node *node)
{
	return (uint32_t)node->sockets * node->cores_per_socket;
}

static inline void add_gpus(struct world *world, struct model *model)
{
	struct berth_node *node = &model->node;
	uint32_t count = 1 + below(world, MAX_GPUS);
	uint32_t reach = one_in(world, 4) ? 0 : 1 + (node->sockets == 4 && one_in(world, 3));
	uint32_t types = below(world, 3);
	uint32_t shards = maybe(world, 2, 8);
	uint32_t sharing = BERTH_SLOT_SHARED | (one_in(world, 4) ? BERTH_SLOT_ONE_AT_ONCE : 0);

	for (uint32_t i = 0; i < count; i++) {
		uint32_t first = reach ? below(world, node->sockets / reach) * reach : BERTH_NONE;

		model->slots[i] = (struct berth_slot){
			.capacity = 1,
			.name = GPU,
			.type = types ? 1 + below(world, types) : 0,
			.device = i,
			.twin = shards ? count + i : BERTH_NONE,
			.first_socket = first,
			.last_socket = reach ? first + reach - 1 : BERTH_NONE,
			.flags = BERTH_SLOT_GPU,
		};
		if (!shards)
			continue;
		model->slots[count + i] = model->slots[i];
		model->slots[count + i].capacity = shards;
		model->slots[count + i].name = SHARD;
		model->slots[count + i].twin = i;
		model->slots[count + i].flags = sharing;
	}
	node->slot_count = shards ? 2 * count : count;
	if (node->cores_per_socket < 2 || !one_in(world, 4))
		return;
	node->cores_per_gpu = 1 + below(world, 2);
	node->restricted = model->restricted;
	for (uint32_t i = 0; i < count; i++) {
		uint32_t core = reach ? model->slots[i].first_socket * node->cores_per_socket : 0;

		for (uint32_t left = node->cores_per_gpu; left; left--) {
			core = berth_bits_next_clear(model->restricted, cores_of(node), core);
			if (core < cores_of(node))
				berth_bits_set(model->restricted, core);
		}
	}
}

static inline void add_counted(struct model *model, uint32_t name, uint64_t capacity)
{
	model->slots[model->node.slot_count++] = (struct berth_slot){
		.capacity = capacity,
		.name = name,
		.device = BERTH_NONE,
		.twin = BERTH_NONE,
		.first_socket = BERTH_NONE,
		.last_socket = BERTH_NONE,
		.flags = name == LABEL ? BERTH_SLOT_NO_CONSUME : 0,
	};
}

static inline void make_model(struct world *world, struct model *model)
{
	struct berth_node *node = &model->node;

	node->sockets = 1 + below(world, MAX_SOCKETS);
	node->boards = node->sockets == 4 ? 1 + below(world, 2) : 1;
	node->cores_per_socket = 1 + below(world, one_in(world, 6) ? 32 : 6);
	node->threads = 1 << below(world, one_in(world, 4) ? 3 : 2);
	node->memory = 1000 * (uint64_t)(1 + below(world, 16));
	node->slots = model->slots;
	for (uint32_t i = cores_of(node) > 2 ? maybe(world, 4, 2) : 0; i; i--) {
		node->specialised = model->specialised;
		berth_bits_set(model->specialised, below(world, cores_of(node)));
	}
	if (!one_in(world, 3))
		add_gpus(world, model);

	uint32_t devices = node->slot_count;

	if (one_in(world, 2))
		add_counted(model, STOCK, 1 + below(world, 20));
	if (one_in(world, 4))
		add_counted(model, LABEL, 1 + below(world, 4));
	if (!devices || !one_in(world, 3))
		return;
	node->links = model->links;
	for (uint32_t a = 0; a < devices && model->slots[a].name == GPU; a++)
		for (uint32_t b = 0; b < a; b++)
			model->links[a * node->slot_count + b] =
				model->links[b * node->slot_count + a] = below(world, 3);
}

static inline void add_level(struct world *world, uint32_t level, uint32_t size)
{
	struct berth_machine *machine = &world->machine;

	for (uint32_t first = 0; first < machine->node_count; first += size) {
		uint64_t *nodes = world->unit_nodes[machine->unit_count];

		for (uint32_t node = first; node < first + size && node < machine->node_count;
		     node++) {
			berth_bits_set(nodes, node);
			if (!level)
				world->leaves[node] = machine->unit_count;
		}
		world->units[machine->unit_count++] = (struct berth_unit){ nodes, level, size };
	}
}

static inline void make_network(struct world *world)
{
	uint32_t count = world->machine.node_count;
	uint32_t size = 2 + below(world, count / 4 + 1);
	uint32_t level = 0;

	world->machine.units = world->units;
	for (; size < count; size *= 2)
		add_level(world, level++, size);
	add_level(world, level, size);
}

static inline bool describe(void *context, uint32_t index, struct berth_node *node)
{
	const struct world *world = context;

	if (!world->nodes[index])
		return false;
	*node = *world->nodes[index];
	node->weight = world->weights[index];
	return true;
}

static inline struct world *world_create(uint64_t seed, enum berth_network network)
{
	struct world *world = calloc(1, sizeof(*world));

	if (!world)
		abort();
	world->seed = seed;

	uint32_t count = 1 + below(world, one_in(world, 8) ? MAX_NODES : 12);
	uint32_t models = 1 + below(world, MAX_MODELS);
	uint32_t weights = one_in(world, 2) ? 3 : 1;

	world->grain = one_in(world, 2) ? BERTH_BY_CORE : below(world, 3);
	world->shares_cores = one_in(world, 3);
	world->machine = (struct berth_machine){ count, describe, world, network, 0, NULL };
	for (uint32_t i = 0; i < models; i++)
		make_model(world, &world->models[i]);
	for (uint32_t i = 0; i < count; i++) {
		const struct berth_node *node = &world->models[below(world, models)].node;

		world->nodes[i] = one_in(world, 12) ? NULL : node;
		world->weights[i] = below(world, weights);
		if (!world->nodes[i] || !one_in(world, 4))
			continue;
		berth_bits_set(world->reserved_nodes, i);
		berth_bits_set(world->reserved[i].cores, below(world, cores_of(node)));
		if (node->slot_count && node->slots[0].name != LABEL)
			world->reserved[i].slots[0] = below(world, 2);
	}
	if (network != BERTH_FLAT)
		make_network(world);
	world->cluster = berth_cluster_create(&world->machine);
	REQUIRE(world->cluster);
	return world;
}

/* Attaches a model's GPUs to runs of sockets that may overlap, or else to every other socket. */
static inline void widen_gpus(struct world *world, struct model *model)
{
	struct berth_node *node = &model->node;
	bool alternate = node->sockets == 4 && one_in(world, 3);

	node->gaps = alternate ? model->gaps : NULL;
	for (uint32_t i = 0; i < node->slot_count && model->slots[i].name == GPU; i++) {
		uint32_t first = below(world, alternate ? 2 : node->sockets);
		uint32_t last = first + (alternate ? 2 : below(world, node->sockets - first));

		for (uint32_t slot = 0; slot < node->slot_count; slot++) {
			if (model->slots[slot].device != i)
				continue;
			model->slots[slot].first_socket = first;
			model->slots[slot].last_socket = last;
			if (alternate)
				berth_bits_set(model->gaps, slot * node->sockets + first + 1);
		}
	}
}

/* For a world that has no jobs yet. */
static inline void widen_all_gpus(struct world *world)
{
	for (uint32_t i = 0; i < MAX_MODELS; i++)
		widen_gpus(world, &world->models[i]);
	berth_cluster_destroy(world->cluster);
	world->cluster = berth_cluster_create(&world->machine);
	REQUIRE(world->cluster);
}

static inline void world_destroy(struct world *world)
{
	berth_cluster_destroy(world->cluster);
	free(world);
}

static inline void withhold(void *context, uint32_t node, uint64_t *cores, uint64_t *slots)
{
	const struct world *world = context;

	berth_bits_or(cores, cores, world->reserved[node].cores, cores_of(world->nodes[node]));
	for (uint32_t slot = 0; slot < world->nodes[node]->slot_count; slot++)
		slots[slot] += world->reserved[node].slots[slot];
}

static inline struct berth_allocation allocation_of(const struct world *world,
						    const struct job *job,
						    struct berth_share *shares)
{
	struct berth_allocation allocation = { 0, shares };

	BERTH_FOR_EACH_BIT(node, job->nodes, world->machine.node_count)
		shares[allocation.count++] = (struct berth_share){
			.node = node,
			.memory = job->parts[node].memory,
			.cores = job->parts[node].cores,
			.slots = job->parts[node].slots,
		};
	return allocation;
}

static inline void enter(const struct world *world, struct berth_cluster *cluster,
			 const struct job *job, bool suspend)
{
	struct berth_share shares[MAX_NODES];
	struct berth_allocation allocation = allocation_of(world, job, shares);
	struct berth_job record = job->job;

	record.suspended |= suspend;
	REQUIRE(berth_cluster_add(cluster, &record, &allocation));
}

/* A cluster with no history, which holds the jobs as they are imagined. */
static inline struct berth_cluster *rebuild(const struct world *world,
					    const struct evictions *evictions)
{
	struct berth_cluster *cluster = berth_cluster_create(&world->machine);

	REQUIRE(cluster);
	for (uint32_t i = 0; i < MAX_JOBS; i++)
		if (world->jobs[i].running && evictions->of[i] != BERTH_KILL)
			enter(world, cluster, &world->jobs[i], evictions->of[i] == BERTH_SUSPEND);
	return cluster;
}

static inline struct evictions evictions_at(const struct world *world, int64_t time)
{
	struct evictions evictions;

	for (uint32_t i = 0; i < MAX_JOBS; i++)
		evictions.of[i] = world->jobs[i].job.end <= time ? BERTH_KILL : BERTH_KEEP;
	return evictions;
}

static inline uint32_t index_of(const struct world *world, const void *key)
{
	return (const struct job *)key - world->jobs;
}

/* The moment of which a decision speaks. */
static inline int64_t start_of(const struct berth_query *query,
			       const struct berth_decision *decision)
{
	if (query->question != BERTH_WHEN)
		return BERTH_AT_ONCE;
	return decision->last ? ((const struct job *)decision->last)->job.end : query->from;
}

/* The jobs as they will be when a decision is carried out. */
static inline struct evictions evictions_after(const struct world *world,
					       const struct berth_query *query,
					       const struct berth_decision *decision)
{
	struct evictions evictions = evictions_at(world, start_of(query, decision));

	for (uint32_t i = 0; i < decision->victim_count; i++) {
		enum berth_eviction *eviction =
			&evictions.of[index_of(world, decision->victims[i].key)];

		if (*eviction != BERTH_KILL)
			*eviction = decision->victims[i].eviction;
	}
	return evictions;
}

static inline uint64_t fold(uint64_t digest, uint64_t value)
{
	return berth_hash(digest + 1, &value, sizeof(value));
}

/* Sums up all that a decision says, which does not outlast the next call on its cluster. */
static inline uint64_t digest_of(const struct world *world, const struct berth_query *query,
				 const struct berth_decision *decision)
{
	uint64_t digest = fold(0, (uintptr_t)decision->last);

	for (uint32_t i = 0; i < decision->victim_count; i++)
		digest = fold(digest, (uintptr_t)decision->victims[i].key);
	for (uint32_t i = 0; i < decision->allocation.count; i++) {
		const struct berth_share *share = &decision->allocation.shares[i];
		const struct berth_node *node = world->nodes[share->node];

		digest = fold(digest, share->node);
		if (query->question == BERTH_EVER)
			continue;
		digest = fold(fold(fold(digest, share->tasks), share->cpus), share->memory);
		if (share->cores)
			digest = berth_hash(digest, share->cores,
					    BERTH_WORDS(cores_of(node)) * sizeof(uint64_t));
		if (share->slots)
			digest = berth_hash(digest, share->slots,
					    node->slot_count * sizeof(uint64_t));
	}
	return digest;
}

#endif
