/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Takes a node from a running job, or merges one job into another. */
#include "slurm/sync/resize.h"

#include "slurm/stats/counters.h"
#include "slurm/sync/gres_accounting.h"
#include "slurm/sync/gres_resize.h"
#include "slurm/sync/hooks.h"
#include "slurm/sync/jobs.h"
#include "slurm/sync/resources.h"
#include "slurm/sync/state.h"

static int offset_in(const job_resources_t *resources, size_t node)
{
	if (node >= size_of_bitmap(resources->node_bitmap) ||
	    !berth_bits_test(words_of(resources->node_bitmap), node))
		return -1;
	return (int)berth_bits_count_range(words_of(resources->node_bitmap), 0, node);
}

static void resize_job_gres(job_record_t *job, bitstr_t *before, bitstr_t *after)
{
	resize_gres(job->gres_list_req, before, after);
	resize_gres(job->gres_list_alloc, before, after);
}

int job_drop_node(job_record_t *job, const node_record_t *node)
{
	if (!has_resources(job))
		return SLURM_ERROR;

	job_resources_t *resources = job->job_resrcs;
	int offset = offset_in(resources, node->index);

	if (offset < 0)
		return SLURM_SUCCESS;

	bool tracked = is_tracked(job);
	bitstr_t *before = bit_copy(resources->node_bitmap);

	if (tracked)
		release_gres(job, node);
	if (resources->tasks_per_node)
		memmove(resources->tasks_per_node + offset, resources->tasks_per_node + offset + 1,
			(resources->nhosts - offset - 1) * sizeof(uint16_t));
	extract_job_resources_node(resources, offset);
	resize_job_gres(job, before, resources->node_bitmap);
	describe_job_gres(job);
	FREE_NULL_BITMAP(before);
	if (tracked)
		track_job(job, holds_cores(job));
	return SLURM_SUCCESS;
}

/* Adds what `part` has on one node to the merged job. A core that both have counts once. */
static void add_part(job_resources_t *merged, job_resources_t *part, size_t node)
{
	int cores = node_record_table_ptr[node]->tot_cores;
	int from = offset_in(part, node);
	int to = offset_in(merged, node);
	int before = count_job_resources_node(merged, to);
	int more = count_job_resources_node(part, from);

	int source = get_job_resources_offset(part, from, 0, 0);
	int target = get_job_resources_offset(merged, to, 0, 0);

	/* Slurm's own function for this ignores where each node's cores lie. */
	for (int core = 0; core < cores; core++) {
		if (bit_test(part->core_bitmap, source + core))
			bit_set(merged->core_bitmap, target + core);
		if (part->core_bitmap_used && bit_test(part->core_bitmap_used, source + core))
			bit_set(merged->core_bitmap_used, target + core);
	}

	int after = count_job_resources_node(merged, to);

	merged->cpus[to] = (merged->cpus[to] + part->cpus[from]) * after / MAX(before + more, 1);
	merged->cpus_used[to] += part->cpus_used[from];
	merged->memory_allocated[to] += part->memory_allocated[from];
	merged->memory_used[to] += part->memory_used[from];
}

static job_resources_t *merge_resources(job_resources_t *from, job_resources_t *to)
{
	job_resources_t *merged = create_job_resources();
	job_resources_t *parts[] = { from, to };

	merged->node_bitmap = bit_copy(to->node_bitmap);
	bit_or(merged->node_bitmap, from->node_bitmap);
	merged->nodes = bitmap2node_name(merged->node_bitmap);
	merged->nhosts = bit_set_count(merged->node_bitmap);
	merged->ncpus = from->ncpus + to->ncpus;
	merged->cr_type = to->cr_type;
	merged->node_req = to->node_req;
	merged->threads_per_core = to->threads_per_core;
	merged->whole_node = to->whole_node;
	merged->cpus = xcalloc(merged->nhosts, sizeof(uint16_t));
	merged->cpus_used = xcalloc(merged->nhosts, sizeof(uint16_t));
	merged->memory_allocated = xcalloc(merged->nhosts, sizeof(uint64_t));
	merged->memory_used = xcalloc(merged->nhosts, sizeof(uint64_t));
	build_job_resources(merged);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		BERTH_FOR_EACH_BIT(node, words_of(parts[i]->node_bitmap),
				   size_of_bitmap(parts[i]->node_bitmap))
			add_part(merged, parts[i], node);
	return merged;
}

static void set_size(job_record_t *job, uint32_t cpus)
{
	job->total_cpus = cpus;
	job->details->min_cpus = job->details->max_cpus = cpus;
	job->total_nodes = job->node_cnt = job->job_resrcs->nhosts;
	xfree(job->nodes);
	job->nodes = xstrdup(job->job_resrcs->nodes);
	bit_copybits(job->node_bitmap, job->job_resrcs->node_bitmap);
	describe_job_gres(job);
}

static void empty(job_record_t *job)
{
	job_resources_t *resources = job->job_resrcs;

	memset(resources->cpus, 0, resources->nhosts * sizeof(uint16_t));
	resources->nhosts = resources->ncpus = 0;
	bit_clear_all(resources->node_bitmap);
	xfree(resources->nodes);
	resources->nodes = xstrdup("");
	job->details->min_nodes = 0;
	FREE_NULL_LIST(job->gres_list_req);
	FREE_NULL_LIST(job->gres_list_alloc);
	set_size(job, 0);
}

static int is_shared(void *entry, void *unused)
{
	(void)unused;
	return gres_id_shared(((gres_state_t *)entry)->config_flags);
}

static bool can_merge(const job_record_t *job)
{
	/* Some releases can record only one count of shards for all of a job's devices. */
	if (!HAVE_SHARES_BY_DEVICE && job->gres_list_alloc &&
	    list_find_first(job->gres_list_alloc, is_shared, NULL)) {
		error("berth: %pJ has shards or MPS, which this Slurm cannot merge", job);
		count_refusal(STATS_MERGE);
		return false;
	}
	return is_tracked(job) && has_resources(job);
}

/* The same GRES stay in use throughout, so Slurm's count of them is left alone. */
int job_merge(job_record_t *from, job_record_t *to)
{
	if (plugin_hooks->jobs_keep_blocks || from == to || !can_merge(from) || !can_merge(to))
		return SLURM_ERROR;

	job_resources_t *merged = merge_resources(from->job_resrcs, to->job_resrcs);

	resize_job_gres(from, from->job_resrcs->node_bitmap, merged->node_bitmap);
	resize_job_gres(to, to->job_resrcs->node_bitmap, merged->node_bitmap);
	merge_gres(from->gres_list_req, &to->gres_list_req);
	merge_gres(from->gres_list_alloc, &to->gres_list_alloc);
	berth_cluster_remove(adapter.cluster, from);
	empty(from);
	free_job_resources(&to->job_resrcs);
	to->job_resrcs = merged;
	set_size(to, build_job_resources_cpu_array(merged));
	to->cpu_cnt = to->total_cpus;
	track_job(to, holds_cores(to));
	return SLURM_SUCCESS;
}

/* Slurm lowers its own record only afterwards. */
void job_reduce_memory(job_record_t *job)
{
	if (!is_tracked(job) || !job->job_resrcs->memory_allocated)
		return;
	for (uint32_t i = 0; i < job->job_resrcs->nhosts; i++)
		job->job_resrcs->memory_allocated[i] =
			MIN(job->job_resrcs->memory_allocated[i], job->details->pn_min_memory);
	lock_index();
	track_job(job, holds_cores(job));
	unlock_index();
}
