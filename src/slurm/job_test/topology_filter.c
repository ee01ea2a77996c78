/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Lets a topology plugin that Berth does not know choose among the nodes that have room.
 *
 * The plugin would work out anew what each node can give, and writes in the job's
 * record as it goes. So it is shown a proxy job, which asks only for what the
 * nodes must add up to: a CPU for each task, and a plain count for each GRES total.
 */
#include "slurm/job_test/topology_filter.h"

#include "slurm/sync/network.h"
#include "slurm/sync/state.h"

#include <berth/network.h>

bool network_is_waived(const struct job_test *test)
{
#if HAVE_ONE_NODE_WAIVER
	return test->max_nodes == 1 &&
	       topology_g_allow_one_node(network_of(test->job->part_ptr).id);
#else
	(void)test;
	return false;
#endif
}

#if HAVE_TOPOLOGY_INTERFACE

struct question {
	const job_record_t *job;
	struct berth_node_filter_totals need;
	const uint64_t *nodes;
	const uint32_t *tasks;
	bool with_totals;
};

struct proxy {
	job_record_t job;
	job_details_t details;
	gres_mc_data_t layout;
	gres_state_t gres[BERTH_NODE_FILTER_GRES];
	gres_job_state_t totals[BERTH_NODE_FILTER_GRES];
};

static void make_proxy(const struct question *question, struct proxy *proxy)
{
	const job_details_t *details = question->job->details;
	const struct berth_node_filter_totals *need = &question->need;

	*proxy = (struct proxy){ .job = *question->job, .layout.cpus_per_task = 1 };
	proxy->details = (job_details_t){
		.arbitrary_tpn = details->arbitrary_tpn,
		.contiguous = details->contiguous,
		.core_spec = NO_VAL16,
		.cpus_per_task = 1,
		.max_cpus = NO_VAL,
		.max_nodes = need->max_nodes,
		.mc_ptr = details->mc_ptr,
		.min_cpus = MIN(MAX(need->tasks, need->min_nodes), INT32_MAX),
		/* Otherwise CR_ONE_TASK_PER_CORE makes avail_cpus the node's cores. */
		.min_gres_cpu = 1,
		.min_nodes = need->min_nodes,
		.pn_min_cpus = 1,
		.req_node_bitmap = details->req_node_bitmap,
		.segment_size = details->segment_size,
		/* Keeps the plugin from holding CPUs back for later nodes. */
		.whole_node = WHOLE_NODE_REQUIRED,
	};
	proxy->job.details = &proxy->details;
	proxy->job.gres_list_req = question->with_totals ? list_create(NULL) : NULL;
#if HAVE_LICENCES_BY_NODE
	/* Hierarchical resources are checked afterwards. */
	proxy->job.hres_select = NULL;
#endif
#if HAVE_SEGMENT_RECORDS
	proxy->job.topo_jobinfo = NULL;
#endif
	for (int i = 0; question->with_totals && i < BERTH_NODE_FILTER_GRES && need->totals[i];
	     i++) {
		proxy->totals[i].gres_per_job = need->totals[i];
		proxy->gres[i] = (gres_state_t){
			.config_flags = GRES_CONF_COUNT_ONLY,
			.gres_data = &proxy->totals[i],
			.plugin_id = i + 1,
		};
		list_append(proxy->job.gres_list_req, &proxy->gres[i]);
	}
}

static void free_proxy(struct proxy *proxy)
{
	FREE_NULL_LIST(proxy->job.gres_list_req);
#if HAVE_SEGMENT_RECORDS
	topology_g_jobinfo_free(proxy->job.topo_jobinfo);
#endif
}

static void describe_available(const struct question *question, struct proxy *proxy, uint32_t node,
			       avail_res_t *available)
{
	available->avail_cpus = available->max_cpus = MIN(question->tasks[node], NO_VAL16 - 1);
	available->AVAILABLE_SCORE = available->avail_cpus;
	available->sock_cnt = node_record_table_ptr[node]->tot_sockets;
	if (!question->with_totals)
		return;
	available->sock_gres_list = list_create(xfree_ptr);
	available->avail_cores_per_sock = xcalloc(available->sock_cnt, sizeof(uint16_t));
	for (int i = 0; i < BERTH_NODE_FILTER_GRES && question->need.totals[i]; i++) {
		sock_gres_t *count = xmalloc(sizeof(*count));

		count->gres_state_job = &proxy->gres[i];
		count->total_cnt = count->cnt_any_sock =
			berth_node_filter_gres(adapter.cluster, node, i);
		list_append(available->sock_gres_list, count);
	}
	/* The plugin gives up the nodes of least worth first. */
	available->AVAILABLE_SCORE *= berth_node_filter_gres(adapter.cluster, node, 0);
}

/* Returns the plugin's answer, and leaves its choice in `chosen`. */
static int ask_plugin(const struct question *question, bitstr_t *chosen)
{
	size_t count = adapter.node_count;
	avail_res_t *available = xcalloc(count, sizeof(*available));
	struct proxy proxy;
	topology_eval_t evaluation = {
		.avail_core = xcalloc(count, sizeof(bitstr_t *)),
		.avail_res_array = xcalloc(count, sizeof(avail_res_t *)),
		.cr_type = slurm_conf.select_type_param,
		.first_pass = true,
		.job_ptr = &proxy.job,
		.max_nodes = question->need.max_nodes,
		.mc_ptr = &proxy.layout,
		.min_nodes = question->need.min_nodes,
		.node_map = chosen,
		.req_nodes = question->need.wanted_nodes,
	};

	make_proxy(question, &proxy);
	berth_bits_copy(words_of(chosen), question->nodes, count);
	BERTH_FOR_EACH_BIT(node, question->nodes, count) {
		describe_available(question, &proxy, node, &available[node]);
		evaluation.avail_res_array[node] = &available[node];
		evaluation.avail_core[node] = bit_alloc(node_record_table_ptr[node]->tot_cores);
		bit_set_all(evaluation.avail_core[node]);
	}

	int answer = topology_g_eval_nodes(&evaluation);

	BERTH_FOR_EACH_BIT(node, question->nodes, count) {
		FREE_NULL_BITMAP(evaluation.avail_core[node]);
		FREE_NULL_LIST(available[node].sock_gres_list);
		xfree(available[node].avail_cores_per_sock);
	}
	free_proxy(&proxy);
	xfree(evaluation.avail_core);
	xfree(evaluation.avail_res_array);
	xfree(available);
	berth_bits_and(words_of(chosen), words_of(chosen), question->nodes, count);
	return answer;
}

static bool holds_totals(const struct berth_node_filter_totals *need, bitstr_t *chosen)
{
	for (int i = 0; i < BERTH_NODE_FILTER_GRES && need->totals[i]; i++) {
		uint64_t sum = 0;

		BERTH_FOR_EACH_BIT(node, words_of(chosen), adapter.node_count)
			sum += berth_node_filter_gres(adapter.cluster, node, i);
		if (sum < need->totals[i])
			return false;
	}
	return true;
}

/*
 * The plugin is told of GRES totals only if it misses them unaided: that is
 * slower, and for a job in segments it may want them all in the first.
 */
static bool let_plugin_choose(void *context, uint64_t *nodes, const uint32_t *tasks)
{
	struct topology_filter *filter = context;
	struct question question = { filter->job, berth_node_filter_totals(adapter.cluster), nodes,
				     tasks, false };
	bitstr_t *chosen = bit_alloc(adapter.node_count);

	filter->answer = ask_plugin(&question, chosen);
	if (HAVE_BINDING_TOPOLOGIES && !filter->answer && !holds_totals(&question.need, chosen)) {
		question.with_totals = true;
		filter->answer = ask_plugin(&question, chosen);
	}
	berth_bits_copy(nodes, words_of(chosen), adapter.node_count);
	FREE_NULL_BITMAP(chosen);
	return !filter->answer;
}

void set_topology_filter(struct topology_filter *filter, const struct job_test *test,
			 struct berth_query *query)
{
	struct network network = network_of(test->job->part_ptr);

	*filter = (struct topology_filter){ .job = test->job };
	if (!network.foreign || network_is_waived(test))
		return;
	if (network.binding || test->mode != SELECT_MODE_TEST_ONLY)
		query->node_filter =
			(struct berth_node_filter){ let_plugin_choose, filter, network.binding };
}

#else

/* Other topology plugins only put the nodes in order here, and Berth keeps to that. */
void set_topology_filter(struct topology_filter *filter, const struct job_test *test,
			 struct berth_query *query)
{
	*filter = (struct topology_filter){ .job = test->job };
	(void)query;
}

#endif
