/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads Slurm's switches or blocks, and finds out which topologies have neither. */
#include "slurm/sync/network.h"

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

#if HAVE_TOPOLOGY_INTERFACE

/* The lowest id of a topology plugin. Its name differs between releases. */
#define FLAT_TOPOLOGY 100

/* What the tree and block plugins report. No header has these. */
struct report {
	uint32_t count;
	void *records;
};

struct block_record {
	bool aggregated;
	uint16_t index;
	char *name, *nodes;
	uint32_t size;
};

static void add_named(struct berth_machine *machine, char *names, uint32_t level, uint32_t size)
{
	bitstr_t *nodes = names ? nodes_called(names) : NULL;

	add_nodes(machine, add_unit(machine, level, size), nodes);
	FREE_NULL_BITMAP(nodes);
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
static void read_blocks(struct berth_machine *machine, const struct report *report)
{
	const struct block_record *records = report->records;
	uint32_t leaves = 0;

	for (; leaves < report->count && !records[leaves].aggregated; leaves++)
		add_named(machine, records[leaves].nodes, 0, MAX(records[leaves].size, 1));
	if (!leaves)
		return;
	for (uint32_t i = leaves; i < report->count; i++)
		if (records[i].size > machine->units[machine->unit_count - 1].size)
			add_block_level(machine, leaves, records[i].size);
	if (machine->units[machine->unit_count - 1].size < leaves * machine->units[0].size)
		add_block_level(machine, leaves, leaves * machine->units[0].size);
}

static void read_network(char *name, struct berth_machine *machine, struct network *network)
{
	dynamic_plugin_data_t *data = NULL;

	/* Plugins with nothing to report may give no report at all. */
	network->foreign = xstrstr(slurm_conf.topology_plugin, "3d_torus");
	if (topology_get(TOPO_DATA_TOPOLOGY_PTR, name, &data) || !data)
		return;

	const struct report *report = data->data;

	if (data->plugin_id == TOPOLOGY_PLUGIN_BLOCK && report) {
		machine->network = BERTH_BLOCKS;
		read_blocks(machine, report);
	} else if (data->plugin_id == TOPOLOGY_PLUGIN_TREE && report) {
		const topo_info_t *switches = report->records;

		machine->network = tree_kind();
		for (uint32_t i = 0; i < report->count; i++)
			add_named(machine, switches[i].nodes, switches[i].level, 0);
	}
	network->foreign = data->plugin_id > FLAT_TOPOLOGY && !machine->network;
	network->binding = network->foreign &&
			   (HAVE_BINDING_TOPOLOGIES || data->plugin_id != TOPOLOGY_PLUGIN_3DTORUS);
	free_topology_report(data);
}

/* sinfo shows the idle nodes of a job's whole blocks as blocked. NULL clears every mark. */
void network_mark_blocked(job_record_t *job)
{
	node_record_t *node;

	for (int i = 0; !job && (node = next_node(&i)); i++)
		node->node_state &= ~NODE_STATE_BLOCKED;
	if (job && (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) && wants_whole_blocks(job))
		node_mgr_make_node_blocked(job, true);
}

#else

static void read_network(const char *name, struct berth_machine *machine,
			 const struct network *network)
{
	(void)name;
	(void)network;
	for (int i = 0; switch_record_table && i < switch_record_cnt; i++) {
		machine->network = tree_kind();
		add_nodes(machine, add_unit(machine, switch_record_table[i].level, 0),
			  switch_record_table[i].node_bitmap);
	}
}

void network_mark_blocked(job_record_t *job)
{
	(void)job;
}

#endif

struct network network_of(const part_record_t *partition)
{
	uint16_t id = 0;
	char *name = NULL;

#if HAVE_NAMED_TOPOLOGIES
	if (partition) {
		id = partition->topology_idx;
		name = id ? partition->topology_name : NULL;
	}
#else
	(void)partition;
#endif
	buffer_reserve(&adapter.network.by_id, id + 1);

	struct network *network = &adapter.network.by_id.at[id];

	if (!network->known && adapter.cluster) {
		struct berth_machine machine = { .node_count = adapter.node_count };

		read_network(name, &machine, network);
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
