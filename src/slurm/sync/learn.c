/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Shows the packing policy each real job, once. */
#include "slurm/sync/learn.h"

#include "slurm/sync/hooks.h"
#include "slurm/sync/request.h"
#include "slurm/sync/state.h"

/* Slurm's arrays have at most 4,000,001 tasks, so a task's id fits below this bit. */
#define GENERATION_SHIFT 24

/* Folds a list such as "a|b&c" from the left. Parentheses are rare, and are not followed. */
struct folding {
	bitstr_t *nodes;
	bool any; /* the next feature adds nodes, instead of narrowing them */
};

static int fold_feature(void *entry, void *state)
{
	const job_feature_t *feature = entry;
	struct folding *folding = state;

	if (!feature->node_bitmap_avail)
		return 0;
	if (!folding->nodes)
		folding->nodes = bit_copy(feature->node_bitmap_avail);
	else if (folding->any)
		bit_or(folding->nodes, feature->node_bitmap_avail);
	else
		bit_and(folding->nodes, feature->node_bitmap_avail);
	folding->any = feature->op_code != FEATURE_OP_AND;
	return 0;
}

/*
 * False if the job had the mark already. That is kept in usable_nodes, which
 * only select plugins use, and which is not saved. The mark
 * differs between an array's tasks, and between one index and the next.
 */
static bool mark_as_learnt(job_record_t *job)
{
	uint32_t mark = adapter.generation << GENERATION_SHIFT ^ job->array_task_id;
	uint32_t *place = plugin_hooks->learnt_mark ? plugin_hooks->learnt_mark(job)
						    : &job->details->usable_nodes;
	bool first = *place != mark;

	*place = mark;
	return first;
}

void learn_job(job_record_t *job, const struct berth_request *request)
{
	bitstr_t *allowed = job->part_ptr ? job->part_ptr->node_bitmap : NULL;
	struct folding folding = { 0 };

	if (!allowed || size_of_bitmap(allowed) < adapter.node_count || !mark_as_learnt(job))
		return;
	if (job->details->feature_list)
		list_for_each(job->details->feature_list, fold_feature, &folding);
	if (folding.nodes && size_of_bitmap(folding.nodes) == size_of_bitmap(allowed)) {
		bit_and(folding.nodes, allowed);
		allowed = folding.nodes;
	}
	berth_learn(adapter.cluster, request, words_of(allowed));
	FREE_NULL_BITMAP(folding.nodes);
}

void learn_again(job_record_t *job)
{
	if (!adapter.cluster || !job->details || !job->details->mc_ptr || !job->details->min_nodes)
		return;

	struct request_source source = {
		.job = job,
		.min_nodes = job->details->min_nodes,
		.max_nodes = job->details->max_nodes,
		.wanted_nodes = job->details->min_nodes,
	};
	struct job_request request;

	if (read_request(&source, &request))
		learn_job(job, &request.request);
}
