/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Follows a job from its start to its end. */
#include "slurm/sync/adapter.h"
#include "slurm/sync/exclusive_topo.h"

bool has_resources(const job_record_t *job)
{
	return job->job_resrcs && job->job_resrcs->node_bitmap && job->job_resrcs->core_bitmap &&
	       job->job_resrcs->cpus;
}

/* A job that gang scheduling has suspended keeps its priority, and its cores. */
bool holds_cores(const job_record_t *job)
{
	return !IS_JOB_SUSPENDED(job) || job->priority || placer;
}

static enum berth_sharing sharing_of(const job_resources_t *resources)
{
	if (resources->node_req == NODE_CR_RESERVED)
		return BERTH_OWN_NODES;
	return resources->node_req == NODE_CR_AVAILABLE ? BERTH_SHARED_CORES : BERTH_OWN_CORES;
}

/* The cores that a whole-node job leaves to the system are no one else's either. */
struct berth_allocation allocation_of(const job_record_t *job)
{
	struct berth_allocation allocation = read_resources(job);

	for (uint32_t i = 0; is_whole_node(job->job_resrcs->whole_node) && i < allocation.count;
	     i++) {
		const struct berth_share *share = &allocation.shares[i];
		const struct berth_node *node = berth_cluster_node(adapter.cluster, share->node);

		berth_bits_set_range((uint64_t *)share->cores, 0,
				     (size_t)node->sockets * node->cores_per_socket);
	}
	return allocation;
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
	berth_cluster_destroy(adapter.cluster);
	adapter.cluster = NULL;
}

bool is_tracked(const job_record_t *job)
{
	return adapter.cluster && berth_cluster_holds(adapter.cluster, job);
}

int job_commit(job_record_t *job)
{
	if (!IS_JOB_RUNNING(job) && !IS_JOB_SUSPENDED(job))
		return SLURM_SUCCESS;
	if (!has_resources(job))
		return job->details && !job->details->min_nodes ? SLURM_SUCCESS : SLURM_ERROR;
	if (!is_tracked(job))
		charge_gres(job);
	track_job(job, holds_cores(job));
	note_exemption(job);
	if (placer)
		placer->commit(job);
	return SLURM_SUCCESS;
}

/* Jobs that were completing across a restart, or have no nodes, were never added. */
int job_release(job_record_t *job)
{
	adapter.job_changes++;
	if (adapter.cluster && berth_cluster_remove(adapter.cluster, job) && has_resources(job))
		release_gres(job, NULL);
	if (placer)
		placer->release(job);
	return SLURM_SUCCESS;
}

int job_set_suspended(job_record_t *job, bool suspended)
{
	if (is_tracked(job) && !placer)
		track_job(job, !suspended);
	return SLURM_SUCCESS;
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
