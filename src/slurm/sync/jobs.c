/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Follows a job from its start to its end. */
#include "slurm/sync/jobs.h"

#include "slurm/stats/counters.h"
#include "slurm/sync/exclusive_topo.h"
#include "slurm/sync/exemption.h"
#include "slurm/sync/gres_accounting.h"
#include "slurm/sync/hooks.h"
#include "slurm/sync/network.h"
#include "slurm/sync/partitions.h"
#include "slurm/sync/resources.h"
#include "slurm/sync/state.h"

/* A job that gang scheduling has suspended keeps its priority, and its cores. */
bool holds_cores(const job_record_t *job)
{
	return !IS_JOB_SUSPENDED(job) || job->priority || plugin_hooks->jobs_keep_blocks;
}

static enum berth_sharing sharing_of(const job_resources_t *resources)
{
	if (resources->node_req == NODE_CR_RESERVED)
		return BERTH_OWN_NODES;
	return resources->node_req == NODE_CR_AVAILABLE ? BERTH_SHARED_CORES : BERTH_OWN_CORES;
}

void track_job(job_record_t *job, bool with_cores)
{
	if (!adapter.cluster || !has_resources(job))
		return;

	struct berth_allocation allocation = allocation_of(job);
	struct berth_job entry = {
		.key = job,
		.end = job->end_time,
		.partition = partition_of(job->part_ptr),
		.sharing = sharing_of(job->job_resrcs),
		.suspended = !with_cores,
		.whole_blocks = closes_units(job),
		.network = network_of(job->part_ptr).id,
	};

	adapter.job_changes++;
	if (berth_cluster_add(adapter.cluster, &entry, &allocation))
		return;
	error("berth: no memory to record %pJ; the index will be made anew", job);
	count_event(STATS_NO_MEMORY);
	berth_cluster_destroy(adapter.cluster);
	adapter.cluster = NULL;
}

bool is_tracked(const job_record_t *job)
{
	return adapter.cluster && berth_cluster_holds(adapter.cluster, job);
}

int job_commit(job_record_t *job)
{
	if (adapter.reload_due || (!IS_JOB_RUNNING(job) && !IS_JOB_SUSPENDED(job)))
		return SLURM_SUCCESS;
	if (!has_resources(job))
		return job->details && !job->details->min_nodes ? SLURM_SUCCESS : SLURM_ERROR;
	if (!is_tracked(job) && !plugin_hooks->only_watches)
		charge_gres(job);
	track_job(job, holds_cores(job));
	note_exemption(job);
	if (plugin_hooks->job_commit)
		plugin_hooks->job_commit(job);
	return SLURM_SUCCESS;
}

/* Jobs that were completing across a restart, or have no nodes, were never added. */
void job_release(job_record_t *job)
{
	if (plugin_hooks->job_end)
		plugin_hooks->job_end(job);
	adapter.job_changes++;
	if (adapter.cluster && berth_cluster_remove(adapter.cluster, job) && has_resources(job) &&
	    !plugin_hooks->only_watches)
		release_gres(job, NULL);
}

void job_set_suspended(job_record_t *job, bool suspended)
{
	if (is_tracked(job) && !plugin_hooks->jobs_keep_blocks)
		track_job(job, !suspended);
}

/* This alone is called concurrently, so it leaves the index alone. */
int job_ready(const job_record_t *job)
{
	if (!IS_JOB_RUNNING(job) && !IS_JOB_SUSPENDED(job))
		return 0;
	if (!job->node_bitmap)
		return READY_NODE_STATE;
	BERTH_FOR_EACH_BIT(index, words_of(job->node_bitmap), size_of_bitmap(job->node_bitmap)) {
		const node_record_t *node = node_record_table_ptr[index];

		if (node && (IS_NODE_POWERED_DOWN(node) || IS_NODE_POWERING_UP(node)))
			return 0;
	}
	return READY_NODE_STATE;
}
