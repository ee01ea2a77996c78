/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Calls topology_g_eval_nodes().
 *
 * The plugin would work out anew what each node can give, and writes in the job's
 * record as it goes. So it is shown a proxy job, which asks only for what the
 * nodes must add up to: a CPU for each task, and a plain count for each GRES total.
 */
#include "slurm/compat/topology_eval.h"

#include <berth/bitstring.h>

#if HAVE_TOPOLOGY_INTERFACE

struct proxy {
	job_record_t job;
	job_details_t details;
	gres_mc_data_t layout;
	gres_state_t gres[BERTH_NODE_FILTER_GRES];
	gres_job_state_t totals[BERTH_NODE_FILTER_GRES];
};

static void make_proxy(const struct topology_question *question, struct proxy *proxy)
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
	proxy->job.bit_flags &= ~(uint64_t)ALLOW_OVERCOMMIT_TRES_PER_TASK;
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

static void describe_available(const struct topology_question *question, struct proxy *proxy,
			       uint32_t node, avail_res_t *available)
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
		count->total_cnt = count->cnt_any_sock = question->gres_on(node, i);
		list_append(available->sock_gres_list, count);
	}
	/* The plugin gives up the nodes of least worth first. */
	available->AVAILABLE_SCORE *= question->gres_on(node, 0);
}

int ask_topology_plugin(const struct topology_question *question, bitstr_t *chosen)
{
	size_t count = question->node_count;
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

#else

/* These plugins only put the nodes in order, so every node will do. */
int ask_topology_plugin(const struct topology_question *question, bitstr_t *chosen)
{
	berth_bits_copy(words_of(chosen), question->nodes, question->node_count);
	return SLURM_SUCCESS;
}

#endif
