/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps Slurm's own count of the GRES in use, which steps and reports go by. */
#include "slurm/sync/gres_accounting.h"

#include "slurm/sync/gres.h"

#include <berth/bitstring.h>

/* One node of one job. */
struct job_node {
	job_record_t *job;
	node_record_t *node;
	uint32_t offset; /* among the job's nodes */
};

static void for_each_job_node(job_record_t *job, const node_record_t *only,
			      void (*visit)(const struct job_node *job_node))
{
	const job_resources_t *resources = job->job_resrcs;
	uint32_t offset = 0;

	BERTH_FOR_EACH_BIT(index, words_of(resources->node_bitmap),
			   size_of_bitmap(resources->node_bitmap)) {
		struct job_node job_node = { job, node_record_table_ptr[index], offset++ };

		if (job_node.offset < resources->nhosts && resources->cpus[job_node.offset] &&
		    job_node.node && job_node.node->gres_list && (!only || only == job_node.node))
			visit(&job_node);
	}
}

/*
 * For a type without devices Slurm charges gres_per_node, whichever way the job asked. So that
 * is set to the count chosen for this node.
 */
static void charge_anew(const struct job_node *job_node)
{
	job_record_t *job = job_node->job;
	node_record_t *node = job_node->node;
	int hosts = (int)job->job_resrcs->nhosts;
	uint64_t asked[MAX_GRES_ENTRIES];
	struct gres_entries entries;
	bool counted = false;

	list_gres(job->gres_list_req, &entries);
	for (uint32_t i = 0; i < entries.count; i++) {
		gres_job_state_t *state = entries.at[i]->gres_data;

		asked[i] = state->gres_per_node;
		counted |= !state->gres_bit_select || !state->gres_bit_select[node->index];
		if (state->gres_cnt_node_select && node->index < state->total_node_cnt)
			state->gres_per_node = state->gres_cnt_node_select[node->index];
	}

	/* Where Berth has named no devices, Slurm may pick some by the job's cores. */
	bitstr_t *cores =
		counted ? copy_job_resources_node(job->job_resrcs, job_node->offset) : NULL;

	if (is_whole_node(job->details->whole_node)) {
		GRES_CALL(job_alloc_whole_node)
		(job->gres_list_req, &job->gres_list_alloc, node->gres_list, hosts,
		 (int)node->index, (int)job_node->offset, job->job_id, node->name, cores, true);
	} else {
		GRES_CALL(job_alloc)
		(job->gres_list_req, &job->gres_list_alloc, node->gres_list, hosts,
		 (int)node->index, (int)job_node->offset, job->job_id, node->name, cores, true);
		for (uint32_t i = 0; i < entries.count; i++)
			((gres_job_state_t *)entries.at[i]->gres_data)->gres_per_node = asked[i];
	}
	FREE_NULL_BITMAP(cores);
}

/* Calls `visit` with a list of just one entry, for each that the job holds on the node. */
static void for_each_held(const struct job_node *job_node,
			  void (*visit)(const struct job_node *job_node, list_t *list))
{
	struct gres_entries entries;

	list_gres(job_node->job->gres_list_alloc, &entries);
	for (uint32_t i = 0; i < entries.count; i++) {
		gres_job_state_t *state = entries.at[i]->gres_data;
		uint64_t count = held_count(state, job_node->offset);
		uint64_t per_node = state->gres_per_node;

		if (!count || !node_gres(job_node->node, entries.at[i]->plugin_id))
			continue;

		list_t *list = list_create(NULL);

		list_append(list, entries.at[i]);
		state->gres_per_node = count;
		visit(job_node, list);
		state->gres_per_node = per_node;
		FREE_NULL_LIST(list);
	}
}

static void replay_entry(const struct job_node *job_node, list_t *list)
{
	list_t *unused = NULL;

	GRES_CALL(job_alloc)
	(list, &unused, job_node->node->gres_list, (int)job_node->job->job_resrcs->nhosts,
	 (int)job_node->node->index, (int)job_node->offset, job_node->job->job_id,
	 job_node->node->name, NULL, false);
	FREE_NULL_LIST(unused);
}

/* What the job holds is replayed, not what it asked for: they differ once it has been resized. */
static void charge_again(const struct job_node *job_node)
{
	for_each_held(job_node, replay_entry);
}

void charge_gres(job_record_t *job)
{
	if (job->gres_list_alloc)
		for_each_job_node(job, NULL, charge_again);
	else if (job->gres_list_req && job->details)
		for_each_job_node(job, NULL, charge_anew);
	if (job->gres_list_alloc || job->gres_detail_cnt)
		describe_job_gres(job);
}

static void release_entry(const struct job_node *job_node, list_t *list)
{
	const job_record_t *job = job_node->job;

	GRES_CALL(job_dealloc)
	(list, job_node->node->gres_list, (int)job_node->offset, job->job_id, job_node->node->name,
	 job->start_time < slurmctld_config.boot_time, false);
}

static void release(const struct job_node *job_node)
{
	for_each_held(job_node, release_entry);
}

void release_gres(job_record_t *job, const node_record_t *only)
{
	if (job->gres_list_alloc)
		for_each_job_node(job, only, release);
}
