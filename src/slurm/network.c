/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads Slurm's switches or blocks, and lets any other topology plugin choose for itself. */
#include "adapter.h"

static uint64_t *add_unit(struct berth_machine *machine, uint32_t level, uint32_t size)
{
	struct berth_unit *units =
		room_for((void *)machine->units, machine->unit_count + 1, sizeof(*units));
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

static enum berth_network tree_kind(void)
{
	return xstrcasestr(slurm_conf.topology_param, "dragonfly") ? BERTH_DRAGONFLY : BERTH_TREE;
}

void network_free(struct berth_machine *machine)
{
	struct berth_unit *units = (void *)machine->units;

	for (uint32_t i = 0; i < machine->unit_count; i++) {
		void *nodes = (void *)units[i].nodes;

		xfree(nodes);
	}
	xfree(units);
}

#if HAVE_TOPOLOGY_INTERFACE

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

void network_read(struct berth_machine *machine)
{
	bool tree = xstrstr(slurm_conf.topology_plugin, "tree");
	bool blocks = xstrstr(slurm_conf.topology_plugin, "block");
	dynamic_plugin_data_t *data = NULL;

	adapter.settings.foreign_topology = !tree && !blocks && slurm_conf.topology_plugin &&
					    !xstrstr(slurm_conf.topology_plugin, "default") &&
					    !xstrstr(slurm_conf.topology_plugin, "none");
	if ((tree || blocks) && !topology_g_get(TOPO_DATA_TOPOLOGY_PTR, &data) && data &&
	    data->data) {
		const struct report *report = data->data;
		const topo_info_t *switches = report->records;

		machine->network = blocks ? BERTH_BLOCKS : tree_kind();
		if (blocks)
			read_blocks(machine, report);
		for (uint32_t i = 0; !blocks && i < report->count; i++)
			add_named(machine, switches[i].nodes, switches[i].level, 0);
	}
	topology_g_topology_free(data);
	adapter.settings.network = machine->network;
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

static bool evaluate(const struct job_test *test, topology_eval_t *evaluation)
{
	job_record_t *job = test->job;
	list_t *gres = job->gres_list_req;
	gres_mc_data_t layout = {
		.cpus_per_task = job->details->cpus_per_task,
		.ntasks_per_node = job->details->ntasks_per_node,
	};

	evaluation->mc_ptr = &layout;
	/* The offers allow for GRES already. */
	job->gres_list_req = NULL;

	bool chosen = topology_g_eval_nodes(evaluation) == SLURM_SUCCESS;

	job->gres_list_req = gres;
	return chosen;
}

static bool let_slurm_choose(void *context, uint64_t *nodes, const uint32_t *tasks)
{
	const struct job_test *test = context;
	size_t count = adapter.node_count;
	avail_res_t *offers = xcalloc(count, sizeof(*offers));
	topology_eval_t evaluation = {
		.avail_core = xcalloc(count, sizeof(bitstr_t *)),
		.avail_res_array = xcalloc(count, sizeof(avail_res_t *)),
		.cr_type = slurm_conf.select_type_param,
		.first_pass = true,
		.job_ptr = test->job,
		.max_nodes = test->max_nodes,
		.min_nodes = test->min_nodes,
		.node_map = bit_alloc((bitoff_t)count),
		.req_nodes = test->wanted_nodes,
	};

	berth_bits_copy(words_of(evaluation.node_map), nodes, count);
	BERTH_FOR_EACH_BIT(node, nodes, count) {
		uint64_t cpus = (uint64_t)tasks[node] * test->job->details->cpus_per_task;

		cpus = MIN(MAX(cpus, test->job->details->pn_min_cpus),
			   node_record_table_ptr[node]->cpus);
		offers[node].avail_cpus = offers[node].avail_res_cnt = offers[node].max_cpus = cpus;
		evaluation.avail_res_array[node] = &offers[node];
		evaluation.avail_core[node] = bit_alloc(node_record_table_ptr[node]->tot_cores);
		bit_set_all(evaluation.avail_core[node]);
	}

	bool chosen = evaluate(test, &evaluation);

	BERTH_FOR_EACH_BIT(node, nodes, count)
		FREE_NULL_BITMAP(evaluation.avail_core[node]);
	berth_bits_and(nodes, nodes, words_of(evaluation.node_map), count);
	FREE_NULL_BITMAP(evaluation.node_map);
	xfree(evaluation.avail_core);
	xfree(evaluation.avail_res_array);
	xfree(offers);
	return chosen;
}

void network_referee(const struct job_test *test, struct berth_query *query)
{
	if (adapter.settings.foreign_topology && test->mode != SELECT_MODE_TEST_ONLY)
		query->referee = (struct berth_referee){ let_slurm_choose, (void *)test };
}

#else

void network_read(struct berth_machine *machine)
{
	for (int i = 0; switch_record_table && i < switch_record_cnt; i++) {
		machine->network = tree_kind();
		add_nodes(machine, add_unit(machine, switch_record_table[i].level, 0),
			  switch_record_table[i].node_bitmap);
	}
	adapter.settings.network = machine->network;
}

void network_mark_blocked(job_record_t *job)
{
	(void)job;
}

/* Other topology plugins only put the nodes in order here, and Berth keeps to that. */
void network_referee(const struct job_test *test, struct berth_query *query)
{
	(void)test;
	(void)query;
}

#endif
