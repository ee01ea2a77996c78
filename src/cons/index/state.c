/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns a node's usage into a state, and stores each distinct state once. */
#include "cons/index/state.h"

#include "cons/index/cluster_data.h"
#include "cons/index/machine.h"
#include "cons/index/node_usage.h"
#include "core/arithmetic.h"
#include "core/hash.h"

#include <berth/bitstring.h>
#include <berth/cluster.h>

#include <stdlib.h>
#include <string.h>

#define CHUNK_BYTES ((size_t)1 << 16)
#define FIRST_TABLE_SIZE 1024

/* So little is never worth clearing. */
#define FEW_BYTES (16 * CHUNK_BYTES)

struct berth_chunk {
	struct berth_chunk *next;
	size_t size;
	uint64_t data[];
};

static size_t state_size(size_t slots, size_t socket_counts)
{
	/* Four 16-bit counts go in a word. */
	return sizeof(struct berth_state) + (slots + (socket_counts + 3) / 4) * sizeof(uint64_t);
}

static size_t largest_state(const struct berth_cluster *cluster)
{
	/* General, restricted and the partition's cores. */
	return state_size(cluster->most.slots, 3 * (size_t)cluster->most.sockets);
}

/* What a node is taken for when its state cannot be stored: the query then fails, but safely. */
static struct berth_state *full_state(const struct berth_cluster *cluster,
				      const struct berth_node_class *node_class)
{
	return (void *)(cluster->states.full + node_class->index * largest_state(cluster));
}

bool berth_states_init(struct berth_cluster *cluster)
{
	struct berth_state_table *states = &cluster->states;

	states->table_size = FIRST_TABLE_SIZE;
	states->table = calloc(states->table_size, sizeof(struct berth_state *));
	states->draft = malloc(largest_state(cluster));
	states->full = calloc(cluster->class_count + 1, largest_state(cluster));
	if (!states->table || !states->draft || !states->full)
		return false;
	for (uint32_t i = 0; i < cluster->class_count; i++) {
		struct berth_state *full = full_state(cluster, cluster->classes[i]);

		full->node_class = cluster->classes[i];
		full->memory_used = full->node_class->node.memory;
		full->size = largest_state(cluster);
	}
	return true;
}

void berth_states_clear(struct berth_cluster *cluster)
{
	struct berth_state_table *states = &cluster->states;

	while (states->chunks) {
		struct berth_chunk *chunk = states->chunks;

		states->chunks = chunk->next;
		if (chunk->size > CHUNK_BYTES) {
			free(chunk);
			continue;
		}
		chunk->next = states->spare;
		states->spare = chunk;
	}
	if (states->table)
		memset(states->table, 0, states->table_size * sizeof(struct berth_state *));
	states->count = 0;
	states->bytes = 0;
}

void berth_states_free(struct berth_cluster *cluster)
{
	struct berth_state_table *states = &cluster->states;

	berth_states_clear(cluster);
	while (states->spare) {
		struct berth_chunk *chunk = states->spare;

		states->spare = chunk->next;
		free(chunk);
	}
	free(states->table);
	free(states->draft);
	free(states->full);
}

/* States are never freed one by one. Past twice what could all be live, most of them are dead. */
bool berth_states_need_clearing(const struct berth_cluster *cluster)
{
	size_t live = (cluster->node_count + cluster->jobs.allocs) * (cluster->view_count - 1);

	return cluster->states.bytes > FEW_BYTES + 2 * live * largest_state(cluster);
}

void *berth_states_allocate(struct berth_cluster *cluster, size_t size)
{
	struct berth_state_table *states = &cluster->states;

	if (!states->chunks || states->chunk_used + size > states->chunks->size) {
		struct berth_chunk *chunk = size <= CHUNK_BYTES ? states->spare : NULL;

		if (chunk)
			states->spare = chunk->next;
		else
			chunk = malloc(sizeof(*chunk) + berth_max(size, CHUNK_BYTES));
		if (!chunk) {
			cluster->short_of_memory = true;
			return NULL;
		}
		chunk->size = berth_max(size, CHUNK_BYTES);
		chunk->next = states->chunks;
		states->chunks = chunk;
		states->chunk_used = 0;
	}

	void *memory = (char *)states->chunks->data + states->chunk_used;

	states->chunk_used += size;
	states->bytes += size;
	return memory;
}

static const struct berth_state **place_of(const struct berth_state_table *states,
					   const struct berth_state *state)
{
	for (size_t i = berth_hash(0, state, state->size);; i++) {
		const struct berth_state **place = &states->table[i & (states->table_size - 1)];

		if (!*place ||
		    ((*place)->size == state->size && !memcmp(*place, state, state->size)))
			return place;
	}
}

static bool grow_table(struct berth_state_table *states)
{
	const struct berth_state **old = states->table;
	const struct berth_state **table =
		calloc(4 * states->table_size, sizeof(struct berth_state *));
	size_t old_size = states->table_size;

	if (!table)
		return false;
	states->table = table;
	states->table_size *= 4;
	for (size_t i = 0; i < old_size; i++)
		if (old[i])
			*place_of(states, old[i]) = old[i];
	free(old);
	return true;
}

static const struct berth_state *intern(struct berth_cluster *cluster)
{
	struct berth_state_table *states = &cluster->states;

	if (states->count >= states->table_size / 2 && !grow_table(states)) {
		cluster->short_of_memory = true;
		return full_state(cluster, states->draft->node_class);
	}

	const struct berth_state **place = place_of(states, states->draft);

	if (!*place) {
		void *copy = berth_states_allocate(cluster, states->draft->size);

		if (!copy)
			return full_state(cluster, states->draft->node_class);
		*place = memcpy(copy, states->draft, states->draft->size);
		states->count++;
	}
	return *place;
}

/* Counts by socket the cores in `cores` but not in `less`, and returns their sum. */
static uint32_t count_by_socket(uint16_t *counts, const struct berth_node_class *node_class,
				const uint64_t *cores, const uint64_t *less)
{
	uint32_t sum = 0;
	uint32_t core = 0;

	for (uint32_t socket = 0; socket < node_class->node.sockets; socket++) {
		uint32_t end = core + node_class->node.cores_per_socket;
		uint32_t count = 0;

		while (core < end) {
			uint32_t width = berth_min(64 - core % 64, end - core);
			uint64_t word = cores[core / 64] & ~(less ? less[core / 64] : 0);

			count += __builtin_popcountll(word >> core % 64 << (64 - width));
			core += width;
		}
		counts[socket] = (uint16_t)count;
		sum += count;
	}
	return sum;
}

static uint32_t slot_flags(const struct berth_node *node, const uint64_t *used)
{
	uint32_t flags = 0;

	for (uint32_t i = 0; i < node->slot_count; i++) {
		if (used[i])
			flags |= BERTH_HAS_GRES_USED;
		if (node->slots[i].flags & BERTH_SLOT_GPU && used[i] < node->slots[i].capacity)
			flags |= BERTH_HAS_FREE_GPU;
	}
	return flags;
}

const struct berth_state *berth_state_of(struct berth_cluster *cluster,
					 const struct berth_node_usage *node_usage)
{
	const struct berth_node_class *node_class = node_usage->node_entry->node_class;
	const struct berth_node *node = &node_class->node;
	bool partition = node_usage->view_key->counts_partition;
	size_t size =
		state_size(node->slot_count,
			   (size_t)node->sockets * (1 + !!node_class->restricted + partition));
	struct berth_state *state = cluster->states.draft;
	uint16_t *counts = (uint16_t *)(state->used + node->slot_count);

	/* The last word may be only partly filled, and states are compared as bytes. */
	memset((char *)state + size - sizeof(uint64_t), 0, sizeof(uint64_t));
	for (uint32_t slot = 0; slot < node->slot_count; slot++)
		state->used[slot] = node_usage->slots[slot];

	uint32_t free_cores =
		count_by_socket(counts, node_class, node_class->general, node_usage->taken);

	if (node_class->restricted) {
		counts += node->sockets;
		free_cores += count_by_socket(counts, node_class, node_class->restricted,
					      node_usage->taken);
	}
	/* Cores that the partition can share once more add nothing to what it holds. */
	if (partition) {
		berth_bits_and(node_usage->temp, node_usage->partition, node_usage->taken,
			       node_class->cores);
		count_by_socket(counts + node->sockets, node_class, node_usage->temp, NULL);
	}
	state->node_class = node_class;
	state->memory_used = node_usage->memory;
	state->weight = node_usage->node_entry->weight;
	state->free_cpus = free_cores * node->threads;
	state->flags = node_usage->flags | slot_flags(node, node_usage->slots) |
		       (partition ? BERTH_COUNTS_PARTITION : 0);
	state->size = (uint32_t)size;
	return intern(cluster);
}
