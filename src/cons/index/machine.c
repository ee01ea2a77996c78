/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sorts a machine's nodes into classes. */
#include "cons/index/machine.h"

#include "cons/index/cluster_data.h"
#include "cons/index/node_entry.h"
#include "core/arithmetic.h"
#include "core/hash.h"

#include <berth/bitstring.h>
#include <berth/cluster.h>

#include <stdlib.h>
#include <string.h>

/* After a class come its general and restricted cores, and copies of its description's two sets. */
#define CORE_SETS 4

static size_t core_bytes(const struct berth_node *node)
{
	return BERTH_WORDS((size_t)node->sockets * node->cores_per_socket) * sizeof(uint64_t);
}

static size_t slot_bytes(const struct berth_node *node)
{
	return node->slot_count * sizeof(struct berth_slot);
}

static size_t link_bytes(const struct berth_node *node)
{
	return (size_t)node->slot_count * node->slot_count;
}

static size_t gap_bytes(const struct berth_node *node)
{
	return BERTH_WORDS((size_t)node->slot_count * node->sockets) * sizeof(uint64_t);
}

static bool same_array(const void *a, const void *b, size_t size)
{
	return !size || (a && b ? !memcmp(a, b, size) : a == b);
}

static uint64_t hash_node(const struct berth_node *node)
{
	return berth_hash(node->memory ^ node->features, node->slots, slot_bytes(node));
}

static bool alike(const struct berth_node *a, const struct berth_node *b)
{
	return a->memory == b->memory && a->features == b->features && a->boards == b->boards &&
	       a->sockets == b->sockets && a->cores_per_socket == b->cores_per_socket &&
	       a->threads == b->threads && a->cores_per_gpu == b->cores_per_gpu &&
	       a->slot_count == b->slot_count &&
	       same_array(a->specialised, b->specialised, core_bytes(a)) &&
	       same_array(a->restricted, b->restricted, core_bytes(a)) &&
	       same_array(a->slots, b->slots, slot_bytes(a)) &&
	       same_array(a->gaps, b->gaps, gap_bytes(a)) &&
	       same_array(a->links, b->links, link_bytes(a));
}

static void *carve(char **block, const void *from, size_t size)
{
	void *part = *block;

	if (!from)
		return NULL;
	*block += size;
	return memcpy(part, from, size);
}

static struct berth_node_class *make_class(const struct berth_node *node)
{
	size_t bytes = core_bytes(node);
	struct berth_node_class *node_class =
		calloc(1, sizeof(*node_class) + CORE_SETS * bytes + slot_bytes(node) +
				  (node->gaps ? gap_bytes(node) : 0) +
				  (node->links ? link_bytes(node) : 0));

	if (!node_class)
		return NULL;

	char *block = (char *)(node_class + 1) + bytes;

	node_class->general = (uint64_t *)(node_class + 1);
	node_class->node = *node;
	node_class->node.weight = 0;
	node_class->node.specialised = carve(&block, node->specialised, bytes);
	node_class->node.restricted = carve(&block, node->restricted, bytes);
	node_class->restricted = carve(&block, node->restricted, bytes);
	node_class->node.slots = carve(&block, node->slots, slot_bytes(node));
	node_class->node.gaps = carve(&block, node->gaps, gap_bytes(node));
	node_class->node.links = carve(&block, node->links, link_bytes(node));
	node_class->cores = (uint32_t)node->sockets * node->cores_per_socket;
	node_class->words = BERTH_WORDS(node_class->cores);
	node_class->alloc_size =
		sizeof(struct berth_node_alloc) + bytes + node->slot_count * sizeof(uint64_t);
	node_class->hash = hash_node(node);

	berth_bits_set_range(node_class->general, 0, node_class->cores);
	if (node->specialised)
		berth_bits_and_not(node_class->general, node_class->general, node->specialised,
				   node_class->cores);
	node_class->usable_cores = berth_bits_count(node_class->general, node_class->cores);
	if (node_class->restricted) {
		berth_bits_and(node_class->restricted, node_class->restricted, node_class->general,
			       node_class->cores);
		berth_bits_and_not(node_class->general, node_class->general, node_class->restricted,
				   node_class->cores);
	}
	for (uint32_t slot = 0; slot < node->slot_count; slot++) {
		node_class->affine |= node->slots[slot].first_socket != BERTH_NONE;
		node_class->wide |= node->slots[slot].first_socket != node->slots[slot].last_socket;
	}
	return node_class;
}

static struct berth_node_class *class_of(struct berth_cluster *cluster,
					 const struct berth_node *node)
{
	uint64_t hash = hash_node(node);

	/* Neighbours are mostly alike, so the newest classes come first. */
	for (uint32_t i = cluster->class_count; i--;)
		if (cluster->classes[i]->hash == hash && alike(&cluster->classes[i]->node, node))
			return cluster->classes[i];

	struct berth_node_class *node_class = make_class(node);

	if (!node_class)
		return NULL;
	uint32_t cpus = node_class->usable_cores * node->threads;

	cluster->fewest_cpus = cluster->class_count ? berth_min(cluster->fewest_cpus, cpus) : cpus;
	node_class->least_weight = node->weight;
	node_class->index = cluster->class_count++;
	cluster->classes[node_class->index] = node_class;
	cluster->most.cpus =
		berth_max(cluster->most.cpus, (uint64_t)node_class->cores * node->threads);
	cluster->most.cores = berth_max(cluster->most.cores, node_class->cores);
	cluster->most.sockets = berth_max(cluster->most.sockets, node->sockets);
	cluster->most.slots = berth_max(cluster->most.slots, node->slot_count);
	return node_class;
}

bool berth_machine_read(struct berth_cluster *cluster, const struct berth_machine *machine)
{
	cluster->node_count = machine->node_count;
	cluster->words = BERTH_WORDS(machine->node_count);
	cluster->nodes = calloc(machine->node_count + 1, sizeof(*cluster->nodes));
	cluster->classes = calloc(machine->node_count + 1, sizeof(struct berth_node_class *));
	cluster->present = berth_bits_create(machine->node_count + 1);
	cluster->changed = berth_bits_create(machine->node_count + 1);
	if (!cluster->nodes || !cluster->classes || !cluster->present || !cluster->changed)
		return false;

	for (uint32_t index = 0; index < machine->node_count; index++) {
		struct berth_node node = { 0 };

		if (!machine->describe(machine->context, index, &node) || !node.sockets ||
		    !node.cores_per_socket || !node.threads)
			continue;

		struct berth_node_class *node_class = class_of(cluster, &node);

		if (!node_class)
			return false;
		node_class->node_count++;
		node_class->least_weight = berth_min(node_class->least_weight, node.weight);
		cluster->nodes[index] = (struct berth_node_entry){ .node_class = node_class,
								   .weight = node.weight };
		berth_bits_set(cluster->present, index);
		berth_bits_set(cluster->changed, index);
	}
	cluster->moving =
		malloc(sizeof(struct berth_node_alloc) +
		       (BERTH_WORDS(cluster->most.cores) + cluster->most.slots) * sizeof(uint64_t));
	return cluster->moving;
}

void berth_machine_free(struct berth_cluster *cluster)
{
	for (uint32_t i = 0; i < cluster->class_count; i++)
		free(cluster->classes[i]);
	for (uint32_t node = 0; cluster->nodes && node < cluster->node_count; node++)
		free(cluster->nodes[node].allocs);
	free(cluster->classes);
	free(cluster->nodes);
	free(cluster->moving);
	free(cluster->present);
	free(cluster->changed);
}

const struct berth_node *berth_cluster_node(const struct berth_cluster *cluster, uint32_t node)
{
	if (node >= cluster->node_count || !cluster->nodes[node].node_class)
		return NULL;
	return &cluster->nodes[node].node_class->node;
}

bool berth_cluster_matches(const struct berth_cluster *cluster, uint32_t node,
			   const struct berth_node *description)
{
	const struct berth_node *known = berth_cluster_node(cluster, node);

	return known && alike(known, description) &&
	       cluster->nodes[node].weight == description->weight;
}
