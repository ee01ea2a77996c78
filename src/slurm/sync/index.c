/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Builds the index from Slurm's configuration, nodes and jobs. */
#include "slurm/sync/index.h"

#include "slurm/compat/topology.h"
#include "slurm/stats/counters.h"
#include "slurm/sync/exclusive_topo.h"
#include "slurm/sync/exemption.h"
#include "slurm/sync/hooks.h"
#include "slurm/sync/jobs.h"
#include "slurm/sync/learn.h"
#include "slurm/sync/network.h"
#include "slurm/sync/nodes.h"
#include "slurm/sync/partitions.h"
#include "slurm/sync/request.h"
#include "slurm/sync/resources.h"

#include "core/prefetch.h"

#include <limits.h>

/* The packing policy starts again from about this many jobs. */
#define JOBS_TO_RELEARN 4096

/* Of a longer bitmap, the processor fetches the rest by itself. */
#define BITMAP_BYTES_AHEAD 512

static bool scheduler_has(const char *word)
{
	return has_word(slurm_conf.sched_params, word);
}

static void read_settings(void)
{
	adapter.settings = (struct settings){
		.conf = conf_record(&slurm_conf),
		.busy_nodes_first = scheduler_has("bf_busy_nodes"),
		.strict_order = scheduler_has("preempt_strict_order") ||
				scheduler_has("preempt_youngest_first") ||
				has_word(PREEMPT_PARAMETERS, "strict_order") ||
				has_word(PREEMPT_PARAMETERS, "youngest_first"),
		.reclaim_licences = has_word(PREEMPT_PARAMETERS, "reclaim_licenses"),
		.soft_limits = HAVE_SOFT_LIMITS && scheduler_has("time_min_as_soft_limit"),
		.preempt_by_qos = has_word(slurm_conf.preempt_type, "qos"),
		.node_features =
			slurm_conf.node_features_plugins && *slurm_conf.node_features_plugins,
	};
}

static void make_empty_index(void)
{
	struct berth_machine machine = { .node_count = node_record_count,
					 .describe = describe_node };
	const char **names = xcalloc(node_record_count + 1, sizeof(char *));

	for (int i = 0; i < node_record_count; i++)
		names[i] = node_record_table_ptr[i] ? node_record_table_ptr[i]->name : NULL;
	berth_hostlist_destroy(adapter.names);
	adapter.names = berth_hostlist_create(names, node_record_count);
	xfree(names);

	adapter.cluster = adapter.names ? berth_cluster_create(&machine) : NULL;
	adapter.node_count = node_record_count;
	networks_forget();
	exclusive_units_forget();
	adapter.settings.network = network_of(NULL).kind;
	adapter.settings.foreign_topology = network_of(NULL).foreign;
	adapter.generation++;
	adapter.job_changes++;
	fingerprints_reset();
	exemption_forget();
	if (!adapter.cluster) {
		error("berth: no memory for the index; Berth can place no job until there is");
		count_event(STATS_NO_MEMORY);
	}
}

static void check_configuration(void)
{
	node_record_t *node;

	if (!(slurm_conf.select_type_param & (CR_CPU | CR_CORE | CR_SOCKET)))
		error("berth: SelectTypeParameters has none of CR_CPU, CR_Core and CR_Socket; using CR_CPU");
	if (!(slurm_conf.select_type_param & CR_SOCKET) ||
	    slurm_conf.conf_flags & SPEC_RESOURCES_ALLOWED)
		return;
	for (int i = 0; (node = next_node(&i)); i++) {
		bool usable = !node->node_spec_bitmap;

		for (int s = 0; s < node->tot_sockets && !usable; s++)
			usable = bit_set_count_range(node->node_spec_bitmap, s * node->cores,
						     (s + 1) * node->cores) == node->cores;
		if (!usable)
			error("berth: every socket of %s has a specialised core, so with CR_Socket only --exclusive jobs can use it",
			      node->name);
	}
}

/* What Slurm leaves to the plugin that decides. */
static void reset_slurms_records(void)
{
	node_record_t *node;

	cr_init_global_core_data(node_record_table_ptr, node_record_count);
	for (int i = 0; (node = next_node(&i)); i++)
		gres_node_state_dealloc_all(node->gres_list);
}

static void mark_blocked(job_record_t *job)
{
	if (!plugin_hooks->only_watches)
		network_mark_blocked(job);
}

static void drop_index(void)
{
	read_settings();
	if (!adapter.generation) {
		info("berth: Berth %s for Slurm %s is %s", BERTH_VERSION, SLURM_VERSION_STRING,
		     plugin_hooks->only_watches ? "in shadow mode; stock is choosing nodes"
						: "choosing nodes");
		check_configuration();
	}
	if (!plugin_hooks->only_watches)
		reset_slurms_records();
	partitions_forget();
	berth_cluster_destroy(adapter.cluster);
	adapter.cluster = NULL;
}

void index_reset(void)
{
	drop_index();
	adapter.reload_due = false;
	make_empty_index();
	if (plugin_hooks->index_emptied)
		plugin_hooks->index_emptied();
}

void index_await_reload(void)
{
	drop_index();
	adapter.reload_due = true;
	adapter.generation++;
}

static int append_job(void *job, void *next)
{
	*(*(job_record_t ***)next)++ = job;
	return 0;
}

/* Each step reads what the one before it has asked for. */
static inline __attribute__((always_inline)) void prefetch_jobs(job_record_t *const *jobs)
{
	const job_record_t *far = jobs[3 * (size_t)BERTH_AHEAD];
	const job_record_t *nearer = jobs[2 * (size_t)BERTH_AHEAD];
	const job_resources_t *next = jobs[BERTH_AHEAD]->job_resrcs;

	__builtin_prefetch(&far->end_time);
	__builtin_prefetch(&far->gres_list_alloc);
	__builtin_prefetch(&far->job_resrcs);
	__builtin_prefetch(&far->job_state);
	__builtin_prefetch(&far->part_ptr);
	berth_prefetch(nearer->job_resrcs, sizeof(job_resources_t));
	if (!next)
		return;
	__builtin_prefetch(next->core_bitmap);
	__builtin_prefetch(next->cores_per_socket);
	__builtin_prefetch(next->cpus);
	__builtin_prefetch(next->memory_allocated);
	__builtin_prefetch(next->sock_core_rep_count);
	__builtin_prefetch(next->sockets_per_node);
	berth_prefetch(next->node_bitmap, MIN(adapter.node_count / CHAR_BIT, BITMAP_BYTES_AHEAD));
}

void index_reload(void)
{
	index_reset();
	mark_blocked(NULL);

	int count = list_count(job_list);
	job_record_t **jobs = xcalloc(count + 1, sizeof(job_record_t *));
	job_record_t **next = jobs;

	list_for_each(job_list, append_job, &next);
	for (int i = 0; i < count; i++) {
		if (i + 3 * BERTH_AHEAD < count)
			prefetch_jobs(jobs + i);
		job_commit(jobs[i]);
		mark_blocked(jobs[i]);
		if (count - i <= JOBS_TO_RELEARN)
			learn_again(jobs[i]);
	}
	xfree(jobs);
	/* Charging jobs can turn counted GRES back into devices. */
	index_check_nodes(time(NULL), THIS_MOMENT);
	if (adapter.cluster)
		berth_cluster_prepare(adapter.cluster);
}

static bool carry_over(void *count, void *job)
{
	track_job(job, holds_cores(job));
	if (++*(uint32_t *)count <= JOBS_TO_RELEARN)
		learn_again(job);
	return true;
}

/* Makes the index anew from the live nodes and the jobs that it holds. */
static void index_rebuild(void)
{
	struct berth_cluster *old = adapter.cluster;
	uint32_t count = 0;

	count_event(STATS_REBUILD);
	make_empty_index();
	if (old)
		berth_cluster_walk(old, carry_over, &count);
	berth_cluster_destroy(old);
}

bool index_check_nodes(time_t now, enum freshness freshness)
{
	if (!any_node_has_changed(now, freshness))
		return false;
	index_rebuild();
	return true;
}

bool index_check_chosen(const struct berth_allocation *allocation)
{
	if (!any_chosen_has_changed(allocation))
		return false;
	index_rebuild();
	return true;
}

void index_free(void)
{
	berth_cluster_destroy(adapter.cluster);
	berth_hostlist_destroy(adapter.names);
	exclusive_units_forget();
	fingerprints_free();
	exemption_forget();
	networks_forget();
	nodes_free();
	partitions_forget();
	request_free();
	resources_free();
	adapter = (struct adapter){ 0 };
	if (!plugin_hooks->only_watches)
		cr_fini_global_core_data();
}
