/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Indexes a machine's switches or blocks. */
#include "cons/select/topology.h"

#include "cons/index/cluster_data.h"
#include "core/arithmetic.h"

#include <berth/bitstring.h>
#include <berth/cluster.h>

#include <stdlib.h>

static int by_level(const void *left, const void *right)
{
	const struct berth_unit *a = *(const struct berth_unit *const *)left;
	const struct berth_unit *b = *(const struct berth_unit *const *)right;

	if (a->level != b->level)
		return a->level < b->level ? -1 : 1;
	return a < b ? -1 : 1;
}

static bool cut_pieces(struct berth_cluster *cluster, const struct berth_unit *const *units)
{
	struct berth_topology *topology = cluster->topology;
	uint32_t count = 0;

	for (uint32_t leaf = 0; leaf < topology->leaf_count; leaf++)
		for (uint32_t word = 0; word < cluster->words; word++)
			count += units[leaf]->nodes[word] != 0;
	topology->by_leaf = calloc(2 * (size_t)count + 1, sizeof(struct berth_piece));
	if (!topology->by_leaf)
		return false;
	topology->by_word = topology->by_leaf + count;

	count = 0;
	for (uint32_t leaf = 0; leaf < topology->leaf_count; leaf++) {
		topology->units[leaf].first_piece = count;
		for (uint32_t word = 0; word < cluster->words; word++) {
			uint64_t nodes = units[leaf]->nodes[word] & cluster->present[word];

			if (!nodes)
				continue;
			topology->by_leaf[count++] = (struct berth_piece){ nodes, word, leaf };
			topology->nodes[word] |= nodes;
			topology->word_starts[word]++;
		}
		topology->units[leaf].end_piece = count;
	}
	for (uint32_t word = 1; word <= cluster->words; word++)
		topology->word_starts[word] += topology->word_starts[word - 1];
	while (count--) {
		const struct berth_piece *piece = &topology->by_leaf[count];

		topology->by_word[--topology->word_starts[piece->word]] = *piece;
	}
	return true;
}

/* Counts the members, and lists them too once there is room. */
static uint32_t list_members(struct berth_cluster *cluster, const struct berth_unit *const *units)
{
	struct berth_topology *topology = cluster->topology;
	uint32_t count = 0;

	for (uint32_t upper = topology->leaf_count; upper < topology->unit_count; upper++) {
		topology->units[upper].first_member = count;
		for (uint32_t lower = 0; units[lower]->level < units[upper]->level; lower++) {
			struct berth_unit_entry *member = &topology->units[lower];

			/* One node mostly tells, and spares a look at all of them. */
			if ((member->first_node < cluster->node_count &&
			     !berth_bits_test(units[upper]->nodes, member->first_node)) ||
			    !berth_bits_subset(units[lower]->nodes, units[upper]->nodes,
					       cluster->node_count))
				continue;
			count++;
			if (!topology->members)
				continue;
			topology->members[count - 1] = lower;
			if (member->level + 1 == units[upper]->level) {
				member->parent = upper;
				member->parent_count++;
			}
		}
		topology->units[upper].end_member = count;
	}
	return count;
}

static bool index_units(struct berth_cluster *cluster, const struct berth_machine *machine,
			const struct berth_unit **units)
{
	struct berth_topology *topology = cluster->topology;

	for (uint32_t i = 0; i < machine->unit_count; i++)
		units[i] = &machine->units[i];
	qsort(units, machine->unit_count, sizeof(struct berth_unit *), by_level);
	for (uint32_t i = 0; i < machine->unit_count; i++) {
		topology->units[i].level = units[i]->level;
		topology->units[i].size = berth_max(units[i]->size, 1);
		topology->units[i].first_node =
			berth_bits_next(units[i]->nodes, cluster->node_count, 0);
		topology->leaf_count += !units[i]->level;
	}
	if (!cut_pieces(cluster, units))
		return false;
	topology->members = calloc(list_members(cluster, units) + 1, sizeof(uint32_t));
	if (topology->members)
		list_members(cluster, units);
	return topology->members;
}

static void destroy(struct berth_topology *topology)
{
	free(topology->units);
	free(topology->members);
	free(topology->by_leaf);
	free(topology->word_starts);
	free(topology->nodes);
	free(topology->list);
	free(topology);
}

bool berth_cluster_add_network(struct berth_cluster *cluster, uint16_t id,
			       const struct berth_machine *machine)
{
	if (machine->network == BERTH_FLAT || !machine->unit_count)
		return true;

	struct berth_topology *topology = calloc(1, sizeof(*topology));

	cluster->topology = topology;
	if (!topology)
		return false;
	topology->network = machine->network;
	topology->unit_count = machine->unit_count;
	topology->units = calloc(machine->unit_count, sizeof(*topology->units));
	topology->list = calloc(3 * (size_t)machine->unit_count, sizeof(struct berth_unit_entry *));
	topology->word_starts = calloc(cluster->words + 1, sizeof(uint32_t));
	topology->nodes = berth_bits_create(cluster->node_count + 1);

	const struct berth_unit **units = calloc(machine->unit_count, sizeof(struct berth_unit *));
	bool done = units && topology->units && topology->list && topology->word_starts &&
		    topology->nodes && index_units(cluster, machine, units);

	free(units);
	if (done) {
		topology->subunits = topology->list + machine->unit_count;
		topology->by_tightness = topology->subunits + machine->unit_count;
		topology->id = id;
		topology->next = cluster->topologies;
		cluster->topologies = topology;
	} else {
		destroy(topology);
	}
	berth_topology_select(cluster, 0);
	return done;
}

static struct berth_topology *find(const struct berth_cluster *cluster, uint16_t id)
{
	struct berth_topology *topology = cluster->topologies;

	while (topology && (topology->id != id || topology->network == BERTH_EXCLUSIVE_UNITS))
		topology = topology->next;
	return topology;
}

void berth_topology_select(struct berth_cluster *cluster, uint16_t id)
{
	cluster->topology = find(cluster, id);
}

void berth_keep_first_of_runs(const struct berth_cluster *cluster, uint16_t id, uint64_t *nodes)
{
	const struct berth_topology *topology = find(cluster, id);

	for (uint32_t word = 0; topology && word < cluster->words; word++) {
		uint64_t before = 0;

		for (uint64_t left = nodes[word]; left; left &= left - 1) {
			uint64_t node = left & -left;
			bool follows = before;

			BERTH_FOR_EACH_PIECE(piece, topology, word)
				follows &= !(piece->nodes & node) == !(piece->nodes & before);
			if (follows)
				nodes[word] &= ~node;
			before = node;
		}
	}
}

void berth_topology_free(struct berth_cluster *cluster)
{
	while (cluster->topologies) {
		struct berth_topology *next = cluster->topologies->next;

		destroy(cluster->topologies);
		cluster->topologies = next;
	}
}
