/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads Slurm's switches or blocks, and finds out which topologies have neither. */
#include "slurm/sync/network.h"

#include "slurm/compat/fields.h"
#include "slurm/compat/topology.h"
#include "slurm/sync/buffer.h"
#include "slurm/sync/state.h"

static uint64_t *add_unit(struct berth_machine *machine, uint32_t level, uint32_t size)
{
	struct berth_unit *units = grow_or_abort((void *)machine->units, machine->unit_count,
						 machine->unit_count + 1, sizeof(*units));
	uint64_t *nodes = xcalloc(BERTH_WORDS(machine->node_count) + 1, sizeof(*nodes));

	units[machine->unit_count++] = (struct berth_unit){ nodes, level, size };
	machine->units = units;
	return nodes;
}

static void add_nodes(const struct berth_machine *machine, uint64_t *nodes, bitstr_t *more)
{
	if (more)
		berth_bits_copy_range(nodes, 0, words_of(more), 0,
				      MIN(size_of_bitmap(more), machine->node_count));
}

void network_add_unit(struct berth_machine *machine, bitstr_t *nodes)
{
	add_nodes(machine, add_unit(machine, 0, 0), nodes);
}

static enum berth_network tree_kind(void)
{
	return xstrcasestr(slurm_conf.topology_param, "dragonfly") ? BERTH_DRAGONFLY : BERTH_TREE;
}

void network_free_units(struct berth_machine *machine)
{
	struct berth_unit *units = (void *)machine->units;

	for (uint32_t i = 0; i < machine->unit_count; i++) {
		void *nodes = (void *)units[i].nodes;

		xfree(nodes);
	}
	free(units);
}

static void add_block_level(struct berth_machine *machine, uint32_t leaves, uint32_t size)
{
	uint32_t level = machine->units[machine->unit_count - 1].level + 1;
	uint32_t width = size / machine->units[0].size;
	uint64_t *nodes = NULL;

	for (uint32_t leaf = 0; leaf < leaves; leaf++) {
		if (leaf % width == 0)
			nodes = add_unit(machine, level, size);
		berth_bits_or(nodes, nodes, machine->units[leaf].nodes, machine->node_count);
	}
}

/* Slurm leaves out some partly filled larger blocks, so only their sizes are taken from it. */
static void read_blocks(struct berth_machine *machine, const struct topology_layout *layout)
{
	const struct topology_unit *blocks = layout->units;
	uint32_t leaves = 0;

	for (; leaves < layout->count && !blocks[leaves].aggregated; leaves++)
		add_nodes(machine, add_unit(machine, 0, MAX(blocks[leaves].size, 1)),
			  blocks[leaves].nodes);
	if (!leaves)
		return;
	for (uint32_t i = leaves; i < layout->count; i++)
		if (blocks[i].size > machine->units[machine->unit_count - 1].size)
			add_block_level(machine, leaves, blocks[i].size);
	if (machine->units[machine->unit_count - 1].size < leaves * machine->units[0].size)
		add_block_level(machine, leaves, leaves * machine->units[0].size);
}

static void read_network(char *name, struct berth_machine *machine, struct network *network)
{
	struct topology_layout layout = read_topology_layout(name);

	if (layout.form == TOPOLOGY_OF_BLOCKS) {
		machine->network = BERTH_BLOCKS;
		read_blocks(machine, &layout);
	} else if (layout.form == TOPOLOGY_OF_SWITCHES) {
		machine->network = tree_kind();
		for (uint32_t i = 0; i < layout.count; i++)
			add_nodes(machine, add_unit(machine, layout.units[i].level, 0),
				  layout.units[i].nodes);
	}
	network->foreign = layout.foreign;
	network->binding = layout.binding;
	free_topology_layout(&layout);
}

struct network network_of(const part_record_t *partition)
{
	uint16_t id = partition ? PARTITION_TOPOLOGY_ID(partition) : 0;

	buffer_reserve(&adapter.network.by_id, id + 1);

	struct network *network = &adapter.network.by_id.at[id];

	if (!network->known && adapter.cluster) {
		struct berth_machine machine = { .node_count = adapter.node_count };

		read_network(id ? PARTITION_TOPOLOGY_NAME(partition) : NULL, &machine, network);
		network->id = id;
		network->kind = machine.network;
		network->known = berth_cluster_add_network(adapter.cluster, id, &machine);
		network_free_units(&machine);
	}
	return *network;
}

void networks_forget(void)
{
	buffer_free(&adapter.network.by_id);
}
