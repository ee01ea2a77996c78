/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asks Slurm's topology plugins what each release lets them tell. */
#include "slurm/compat/topology.h"

#include <berth/bitstring.h>

#if HAVE_TOPOLOGY_INTERFACE

/* The lowest id of a topology plugin. Its name differs between releases. */
#define FLAT_TOPOLOGY 100

/* What the tree and block plugins report. No header has these. */
struct report {
	uint32_t count;
	void *records;
};

#if !HAVE_BLOCK_SIZES
#error "This Slurm reports its blocks in another form, and without their sizes"
#endif

struct block_record {
	bool aggregated;
	uint16_t index;
	char *name, *nodes;
	uint32_t size;
};

static void read_blocks(struct topology_layout *layout, const struct block_record *blocks)
{
	for (uint32_t i = 0; i < layout->count; i++) {
		struct topology_unit *unit = &layout->units[i];

		unit->size = blocks[i].size;
		unit->aggregated = blocks[i].aggregated;
		if (!unit->aggregated && blocks[i].nodes)
			unit->nodes = nodes_called(blocks[i].nodes);
	}
}

static void read_switches(struct topology_layout *layout, const topo_info_t *switches)
{
	for (uint32_t i = 0; i < layout->count; i++) {
		layout->units[i].level = switches[i].level;
		if (switches[i].nodes)
			layout->units[i].nodes = nodes_called(switches[i].nodes);
	}
}

static void read_units(struct topology_layout *layout, const struct report *report)
{
	layout->count = report->count;
	layout->units = xcalloc(report->count + 1, sizeof(*layout->units));
	if (layout->form == TOPOLOGY_OF_BLOCKS)
		read_blocks(layout, report->records);
	else
		read_switches(layout, report->records);
}

struct topology_layout read_topology_layout(char *name)
{
	struct topology_layout layout = { 0 };
	dynamic_plugin_data_t *data = NULL;

	/* Plugins with nothing to report may give no report at all. */
	if (topology_get(TOPO_DATA_TOPOLOGY_PTR, name, &data) || !data) {
		layout.foreign = xstrstr(slurm_conf.topology_plugin, "3d_torus");
		return layout;
	}
	if (data->data && data->plugin_id == TOPOLOGY_PLUGIN_BLOCK)
		layout.form = TOPOLOGY_OF_BLOCKS;
	if (data->data && data->plugin_id == TOPOLOGY_PLUGIN_TREE)
		layout.form = TOPOLOGY_OF_SWITCHES;
	if (layout.form)
		read_units(&layout, data->data);
	layout.foreign = data->plugin_id > FLAT_TOPOLOGY && !layout.form;
	layout.binding = layout.foreign &&
			 (HAVE_BINDING_TOPOLOGIES || data->plugin_id != TOPOLOGY_PLUGIN_3DTORUS);
	free_topology_report(data);
	return layout;
}

bool any_topology_has_exclusive_units(void)
{
	int supported = 0;

	return !topology_get(TOPO_DATA_EXCLUSIVE_TOPO, NULL, &supported) && supported;
}

void network_mark_blocked(job_record_t *job)
{
	node_record_t *node;

	for (int i = 0; !job && (node = next_node(&i)); i++)
		node->node_state &= ~NODE_STATE_BLOCKED;
	if (job && (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) && wants_whole_blocks(job))
		node_mgr_make_node_blocked(job, true);
}

#else

/* Slurm's commands load the plugin too, and lack these. */
#pragma weak switch_record_cnt
#pragma weak switch_record_table

#if HAVE_BLOCKS
#pragma weak bblock_node_cnt
#pragma weak block_levels
#pragma weak block_record_cnt
#pragma weak block_record_table

/* Where single blocks are not a level, jobs know nothing of them. */
static void join_blocks(struct topology_layout *layout, uint32_t width)
{
	struct topology_unit *units = layout->units;

	for (uint32_t i = 1; i < layout->count; i++) {
		bitstr_t *nodes = units[i].nodes;
		bitstr_t **joined = &units[i / width].nodes;

		units[i].nodes = NULL;
		if (!*joined) {
			*joined = nodes;
		} else if (nodes) {
			bit_or(*joined, nodes);
			FREE_NULL_BITMAP(nodes);
		}
	}
	layout->count = (layout->count + width - 1) / width;
}

/* A bit of `levels` stands for blocks of 2 to that power times `size` nodes. */
static void add_block_sizes(struct topology_layout *layout, uint32_t size, bitstr_t *levels)
{
	uint32_t singles = layout->count;
	bitoff_t lowest = MAX(bit_ffs(levels), 0);

	join_blocks(layout, 1U << lowest);
	for (uint32_t i = 0; i < layout->count; i++)
		layout->units[i].size = size << lowest;
	xrecalloc(layout->units, layout->count + bit_size(levels), sizeof(*layout->units));
	for (bitoff_t level = lowest + 1; level < bit_size(levels) && 1U << level < singles;
	     level++)
		if (bit_test(levels, level))
			layout->units[layout->count++] =
				(struct topology_unit){ .size = size << level, .aggregated = true };
}

static struct topology_layout read_blocks(void)
{
	struct topology_layout layout = {
		.form = TOPOLOGY_OF_BLOCKS,
		.count = block_record_cnt,
		.units = xcalloc(block_record_cnt, sizeof(*layout.units)),
	};

	for (int i = 0; i < block_record_cnt; i++)
		layout.units[i].nodes = bit_copy(block_record_table[i].node_bitmap);
	add_block_sizes(&layout, bblock_node_cnt, block_levels);
	return layout;
}
#endif

struct topology_layout read_topology_layout(char *name) // NOLINT(readability-non-const-parameter)
{
	(void)name;
#if HAVE_BLOCKS
	if (block_record_table && block_record_cnt > 0)
		return read_blocks();
#endif
	if (!switch_record_table || switch_record_cnt <= 0)
		return (struct topology_layout){ 0 };

	struct topology_unit *units = xcalloc(switch_record_cnt, sizeof(*units));

	for (int i = 0; i < switch_record_cnt; i++) {
		bitstr_t *nodes = switch_record_table[i].node_bitmap;

		units[i].level = switch_record_table[i].level;
		units[i].nodes = nodes ? bit_copy(nodes) : NULL;
	}
	return (struct topology_layout){ .form = TOPOLOGY_OF_SWITCHES,
					 .count = switch_record_cnt,
					 .units = units };
}

bool any_topology_has_exclusive_units(void)
{
	return false;
}

void network_mark_blocked(job_record_t *job)
{
	(void)job;
}

#endif

void free_topology_layout(struct topology_layout *layout)
{
	for (uint32_t i = 0; i < layout->count; i++)
		FREE_NULL_BITMAP(layout->units[i].nodes);
	xfree(layout->units);
}

bool topology_waives_one_node(uint16_t id)
{
#if HAVE_ONE_NODE_WAIVER
	return topology_g_allow_one_node(id);
#else
	(void)id;
	return false;
#endif
}

void record_node_ranks(job_record_t *job, bitstr_t *firsts)
{
#if HAVE_NODE_RANKS
	job_resources_t *resources = job->job_resrcs;
	uint32_t *ranks = NULL;
	uint32_t count = 0;

	if (resources->nhosts > 1 && job->part_ptr &&
	    !(slurm_conf.select_type_param & SELECT_NO_DIST_TOPO_BLOCK) &&
	    !topology_g_get_rank(firsts, &ranks, &count, job->part_ptr->topology_idx) && count &&
	    count == (uint32_t)bit_set_count(firsts)) {
		uint32_t *next = xcalloc(resources->nhosts, sizeof(*next));
		uint32_t runs = 0;

		resources->node_ranks = next;
		BERTH_FOR_EACH_BIT(node, words_of(resources->node_bitmap),
				   size_of_bitmap(resources->node_bitmap)) {
			runs += berth_bits_test(words_of(firsts), node);
			*next++ = ranks[runs - 1];
		}
	}
	xfree(ranks);
#else
	(void)job;
	(void)firsts;
#endif
}

int topology_reason_code(enum topology_reason reason)
{
#if HAVE_TOPOLOGY_REASONS
	static const int codes[] = {
		[REASON_NO_BLOCK_FITS] = ESLURM_TOPO_NO_FIT,
		[REASON_NO_SEGMENT_FITS] = ESLURM_TOPO_SEGMENT_NO_FIT,
		[REASON_NODES_TOO_SCATTERED] = ESLURM_TOPO_INSUFFICIENT_RESOURCES,
	};

	return codes[reason];
#else
	(void)reason;
	return ESLURM_NODES_BUSY;
#endif
}
