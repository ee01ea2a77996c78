/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps a job within the hierarchical resources of which it takes some for each node. */
#include "slurm/job_test/hierarchical_resources.h"

#include "slurm/compat/licences.h"
#include "slurm/sync/state.h"

/* Takes the resources for one more node, if there are enough. */
static void accept_node(hres_select_t *hres, uint32_t node, bitstr_t *accepted)
{
	if (!bit_test(accepted, node) &&
	    hres_select_check(hres, hres_select_find_leaf(hres, (int)node)))
		bit_set(accepted, node);
}

static uint32_t give_back(hres_select_t *hres, bitstr_t *accepted)
{
	uint32_t count = 0;

	BERTH_FOR_EACH_BIT(i, words_of(accepted), adapter.node_count) {
		hres_select_return(hres, hres_select_find_leaf(hres, i));
		count++;
	}
	bit_clear_all(accepted);
	return count;
}

/* Leaves the accepted nodes, and those for which there is still enough. */
static void drop_exhausted(hres_select_t *hres, bitstr_t *accepted, bitstr_t *candidates)
{
	BERTH_FOR_EACH_BIT(i, words_of(candidates), adapter.node_count) {
		uint16_t leaf = hres_select_find_leaf(hres, i);

		if (bit_test(accepted, i))
			continue;
		if (hres_select_check(hres, leaf))
			hres_select_return(hres, leaf);
		else
			bit_clear(candidates, i);
	}
}

/* If there are too few for the allocation, at least one of its nodes leaves the candidates. */
static bool hres_suffice(const job_record_t *job, const struct berth_allocation *allocation,
			 bitstr_t *accepted, bitstr_t *candidates)
{
	hres_select_t *hres = JOB_HRES(job);
	bitstr_t *required = job->details->req_node_bitmap;

	if (required)
		BERTH_FOR_EACH_BIT(i, words_of(required),
				   MIN(size_of_bitmap(required), adapter.node_count))
			accept_node(hres, i, accepted);

	bool enough = true;

	for (uint32_t i = 0; i < allocation->count; i++) {
		accept_node(hres, allocation->shares[i].node, accepted);
		enough &= bit_test(accepted, allocation->shares[i].node);
	}
	if (!enough)
		drop_exhausted(hres, accepted, candidates);
	give_back(hres, accepted);
	return enough;
}

enum berth_status decide_within_hres(const struct job_test *test, const struct berth_query *query,
				     struct berth_decision *decision)
{
	hres_select_t *hres = JOB_HRES(test->job);

	if (!hres)
		return berth_decide(adapter.cluster, query, decision);
	/* For a look ahead, backfill has put in what it expects to be free. */
	if (test->mode != SELECT_MODE_WILL_RUN)
		hres_pre_select(test->job, test->mode == SELECT_MODE_TEST_ONLY);

	bitstr_t *candidates = bit_alloc(adapter.node_count);
	bitstr_t *accepted = bit_alloc(adapter.node_count);
	struct berth_request request = *query->request;
	struct berth_query narrowed = *query;

	berth_bits_copy(words_of(candidates), query->candidates, adapter.node_count);
	drop_exhausted(hres, accepted, candidates);
	BERTH_FOR_EACH_BIT(i, words_of(candidates), adapter.node_count)
		accept_node(hres, i, accepted);

	uint32_t most = give_back(hres, accepted);
	enum berth_status status = BERTH_NO_ROOM;

	request.max_nodes = request.max_nodes ? MIN(request.max_nodes, most) : most;
	narrowed.request = &request;
	narrowed.candidates = words_of(candidates);
	for (int left = INT32_MAX; most && bit_set_count(candidates) < left;
	     status = BERTH_NO_ROOM) {
		left = bit_set_count(candidates);
		status = berth_decide(adapter.cluster, &narrowed, decision);
		if (status || hres_suffice(test->job, &decision->allocation, accepted, candidates))
			break;
	}
	FREE_NULL_BITMAP(candidates);
	FREE_NULL_BITMAP(accepted);
	return status;
}
