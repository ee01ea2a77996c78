/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asks Slurm's topology plugins what each release lets them tell. */
#include "slurm/compat/topology.h"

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

static void read_units(struct topology_layout *layout, const struct report *report)
{
	const struct block_record *blocks = report->records;
	const topo_info_t *switches = report->records;

	layout->count = report->count;
	layout->units = xcalloc(report->count + 1, sizeof(*layout->units));
	for (uint32_t i = 0; i < report->count; i++) {
		struct topology_unit *unit = &layout->units[i];
		char *names = NULL;

		if (layout->form == TOPOLOGY_OF_BLOCKS) {
			unit->size = blocks[i].size;
			unit->aggregated = blocks[i].aggregated;
			names = unit->aggregated ? NULL : blocks[i].nodes;
		} else {
			unit->level = switches[i].level;
			names = switches[i].nodes;
		}
		unit->nodes = names ? nodes_called(names) : NULL;
	}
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

struct topology_layout read_topology_layout(char *name) // NOLINT(readability-non-const-parameter)
{
	(void)name;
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

void record_node_ranks(job_record_t *job)
{
#if HAVE_NODE_RANKS
	job_resources_t *resources = job->job_resrcs;
	uint32_t count = 0;

	if (resources->nhosts > 1 && job->part_ptr &&
	    !(slurm_conf.select_type_param & SELECT_NO_DIST_TOPO_BLOCK) &&
	    (topology_g_get_rank(resources->node_bitmap, &resources->node_ranks, &count,
				 job->part_ptr->topology_idx) ||
	     count != resources->nhosts))
		xfree(resources->node_ranks);
#else
	(void)job;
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
