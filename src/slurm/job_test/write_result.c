/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes a decision into the job's record, and the other places where Slurm looks for it. */
#include "slurm/job_test/write_result.h"

#include "slurm/compat/fields.h"
#include "slurm/compat/segments.h"
#include "slurm/compat/topology.h"
#include "slurm/job_test/victims.h"
#include "slurm/sync/ends.h"
#include "slurm/sync/gres.h"
#include "slurm/sync/network.h"
#include "slurm/sync/resources.h"
#include "slurm/sync/state.h"

#include "cons/select/topology.h"

#include <berth/network.h>

static uint32_t total_cpus(const struct berth_request *request,
			   const struct berth_allocation *allocation)
{
	uint32_t total = 0;

	for (uint32_t i = 0; i < allocation->count; i++) {
		const struct berth_share *share = &allocation->shares[i];

		total += request->demand.flags & BERTH_WHOLE_NODE
				 ? node_record_table_ptr[share->node]->cpus_efctv
				 : share->cpus;
	}
	return total;
}

static uint32_t segment_of(uint32_t share)
{
	return berth_segment_of(adapter.cluster, share);
}

/* Slurm searches all leaves for each node that it is to rank, and then gives it its leaf's rank. */
static void rank_nodes(job_record_t *job)
{
	if (!HAVE_NODE_RANKS || job->job_resrcs->nhosts < 2)
		return;

	struct network network = network_of(job->part_ptr);

	if (network.kind == BERTH_FLAT) {
		record_node_ranks(job, job->job_resrcs->node_bitmap);
		return;
	}

	bitstr_t *firsts = bit_copy(job->job_resrcs->node_bitmap);

	berth_keep_first_of_runs(adapter.cluster, network.id, words_of(firsts));
	record_node_ranks(job, firsts);
	FREE_NULL_BITMAP(firsts);
}

static void give_resources(job_record_t *job, const struct job_request *asked,
			   const struct berth_allocation *allocation)
{
	static const enum node_cr_state marks[] = {
		[BERTH_OWN_CORES] = NODE_CR_ONE_ROW,
		[BERTH_SHARED_CORES] = NODE_CR_AVAILABLE,
		[BERTH_OWN_NODES] = NODE_CR_RESERVED,
	};

	job->job_resrcs = make_resources(allocation, asked->select_type,
					 job->details->mc_ptr->threads_per_core);
	job->job_resrcs->ncpus = needed_cpus(job, asked, allocation);
	job->job_resrcs->node_req = marks[asked->request.demand.sharing];
	job->job_resrcs->whole_node = job->details->whole_node;
	for (uint32_t i = 0; i < allocation->count; i++)
		NOTE_NODE_PROTOCOL(job, node_record_table_ptr[allocation->shares[i].node]);
	rank_nodes(job);
	record_segments(job, allocation, segment_of);
	if (job->gres_list_req)
		select_gres(job, allocation);
}

bool limits_need_gres(const job_record_t *job)
{
	return job->gres_list_req && accounting_enforce & ACCOUNTING_ENFORCE_LIMITS;
}

static int note_planned_gres(void *entry, void *planned)
{
	const struct berth_allocation *allocation = planned;
	gres_job_state_t *state = ((gres_state_t *)entry)->gres_data;

	state->total_gres = 0;
	for (uint32_t i = 0; i < allocation->count; i++) {
		const struct berth_share *share = &allocation->shares[i];
		const struct berth_node *node = berth_cluster_node(adapter.cluster, share->node);

		for (uint32_t s = 0; share->slots && s < node->slot_count; s++)
			if (slot_matches(&node->slots[s], entry))
				state->total_gres += share->slots[s];
	}
	return 0;
}

/* Limits on nodes are checked against this while the job has none. */
static void note_planned_nodes(const struct job_test *test)
{
	bitstr_t **copy = JOB_PLANNED_NODES(test->job);

	if (!copy)
		return;
	if (*copy && size_of_bitmap(*copy) != size_of_bitmap(test->nodes))
		FREE_NULL_BITMAP(*copy);
	if (*copy)
		bit_copybits(*copy, test->nodes);
	else
		*copy = bit_copy(test->nodes);
}

bool write_result(const struct job_test *test, const struct job_request *asked,
		  const struct berth_decision *decision)
{
	const struct berth_allocation *allocation = &decision->allocation;
	job_record_t *job = test->job;

	berth_bits_clear_all(words_of(test->nodes), size_of_bitmap(test->nodes));
	for (uint32_t i = 0; i < allocation->count; i++)
		berth_bits_set(words_of(test->nodes), allocation->shares[i].node);
	if (test->mode == SELECT_MODE_TEST_ONLY)
		return false;
	job->total_cpus = total_cpus(&asked->request, allocation);

	bool waits = list_victims(test, decision) || test->mode == SELECT_MODE_WILL_RUN;

	if (waits)
		note_planned_nodes(test);
	/* Slurm kills no victim, and sets no node aside, for a job that a limit will stop. */
	if (waits && limits_need_gres(job))
		list_for_each(job->gres_list_req, note_planned_gres, (void *)allocation);
	if (test->mode == SELECT_MODE_WILL_RUN)
		job->start_time =
			decision->last ? MAX(end_of(decision->last), test->now + 1) : test->now;
	/* A reservation comes as a job without an id, and takes its cores from there. */
	if (!waits || !job->job_id)
		give_resources(job, asked, allocation);
	return waits && test->mode == SELECT_MODE_RUN_NOW;
}
