/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sorts a machine's nodes into kinds. */
#include "index.h"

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

static struct berth_kind *make_kind(const struct berth_node *node)
{
	size_t bytes = core_bytes(node);
	struct berth_kind *kind = calloc(1, sizeof(*kind) + 4 * bytes + slot_bytes(node) +
						    (node->gaps ? gap_bytes(node) : 0) +
						    (node->links ? link_bytes(node) : 0));

	if (!kind)
		return NULL;

	char *block = (char *)(kind + 1) + bytes;

	kind->general = (uint64_t *)(kind + 1);
	kind->node = *node;
	kind->node.weight = 0;
	kind->node.specialised = carve(&block, node->specialised, bytes);
	kind->node.restricted = carve(&block, node->restricted, bytes);
	kind->kept = carve(&block, node->restricted, bytes);
	kind->node.slots = carve(&block, node->slots, slot_bytes(node));
	kind->node.gaps = carve(&block, node->gaps, gap_bytes(node));
	kind->node.links = carve(&block, node->links, link_bytes(node));
	kind->cores = (uint32_t)node->sockets * node->cores_per_socket;
	kind->words = BERTH_WORDS(kind->cores);
	kind->holding_size =
		sizeof(struct berth_holding) + bytes + node->slot_count * sizeof(uint64_t);
	kind->hash = hash_node(node);

	berth_bits_set_range(kind->general, 0, kind->cores);
	if (node->specialised)
		berth_bits_and_not(kind->general, kind->general, node->specialised, kind->cores);
	kind->usable_cores = berth_bits_count(kind->general, kind->cores);
	if (kind->kept) {
		berth_bits_and(kind->kept, kind->kept, kind->general, kind->cores);
		berth_bits_and_not(kind->general, kind->general, kind->kept, kind->cores);
	}
	for (uint32_t slot = 0; slot < node->slot_count; slot++) {
		kind->affine |= node->slots[slot].first_socket != BERTH_NONE;
		kind->wide |= node->slots[slot].first_socket != node->slots[slot].last_socket;
	}
	return kind;
}

static struct berth_kind *kind_of(struct berth_cluster *cluster, const struct berth_node *node)
{
	uint64_t hash = hash_node(node);

	/* Neighbours are mostly alike, so the newest kinds come first. */
	for (uint32_t i = cluster->kind_count; i--;)
		if (cluster->kinds[i]->hash == hash && alike(&cluster->kinds[i]->node, node))
			return cluster->kinds[i];

	struct berth_kind *kind = make_kind(node);

	if (!kind)
		return NULL;
	uint32_t cpus = kind->usable_cores * node->threads;

	cluster->fewest_cpus = cluster->kind_count ? berth_min(cluster->fewest_cpus, cpus) : cpus;
	kind->least_weight = node->weight;
	kind->index = cluster->kind_count++;
	cluster->kinds[kind->index] = kind;
	cluster->most.cpus = berth_max(cluster->most.cpus, (uint64_t)kind->cores * node->threads);
	cluster->most.cores = berth_max(cluster->most.cores, kind->cores);
	cluster->most.sockets = berth_max(cluster->most.sockets, node->sockets);
	cluster->most.slots = berth_max(cluster->most.slots, node->slot_count);
	return kind;
}

bool berth_machine_read(struct berth_cluster *cluster, const struct berth_machine *machine)
{
	cluster->node_count = machine->node_count;
	cluster->words = BERTH_WORDS(machine->node_count);
	cluster->hosts = calloc(machine->node_count + 1, sizeof(*cluster->hosts));
	cluster->kinds = calloc(machine->node_count + 1, sizeof(struct berth_kind *));
	cluster->present = berth_bits_create(machine->node_count + 1);
	cluster->changed = berth_bits_create(machine->node_count + 1);
	if (!cluster->hosts || !cluster->kinds || !cluster->present || !cluster->changed)
		return false;

	for (uint32_t index = 0; index < machine->node_count; index++) {
		struct berth_node node = { 0 };

		if (!machine->describe(machine->context, index, &node) || !node.sockets ||
		    !node.cores_per_socket || !node.threads)
			continue;

		struct berth_kind *kind = kind_of(cluster, &node);

		if (!kind)
			return false;
		kind->node_count++;
		kind->least_weight = berth_min(kind->least_weight, node.weight);
		cluster->hosts[index] = (struct berth_host){ .kind = kind, .weight = node.weight };
		berth_bits_set(cluster->present, index);
		berth_bits_set(cluster->changed, index);
	}
	return true;
}

void berth_machine_free(struct berth_cluster *cluster)
{
	for (uint32_t i = 0; i < cluster->kind_count; i++)
		free(cluster->kinds[i]);
	for (uint32_t node = 0; cluster->hosts && node < cluster->node_count; node++)
		free(cluster->hosts[node].holdings);
	free(cluster->kinds);
	free(cluster->hosts);
	free(cluster->present);
	free(cluster->changed);
}

const struct berth_node *berth_cluster_node(const struct berth_cluster *cluster, uint32_t node)
{
	if (node >= cluster->node_count || !cluster->hosts[node].kind)
		return NULL;
	return &cluster->hosts[node].kind->node;
}

bool berth_cluster_matches(const struct berth_cluster *cluster, uint32_t node,
			   const struct berth_node *description)
{
	const struct berth_node *known = berth_cluster_node(cluster, node);

	return known && alike(known, description) &&
	       cluster->hosts[node].weight == description->weight;
}
