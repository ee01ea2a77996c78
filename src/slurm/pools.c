/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps a job within the hierarchical resources of which it takes some for each node. */
#include "adapter.h"

#if HAVE_LICENCES_BY_NODE

/* Takes from the pools for one more node, if they have enough. */
static void accept_node(hres_select_t *pools, uint32_t node, bitstr_t *accepted)
{
	if (!bit_test(accepted, node) &&
	    hres_select_check(pools, hres_select_find_leaf(pools, (int)node)))
		bit_set(accepted, node);
}

/* Leaves the accepted nodes, and those for which there is still enough. */
static void drop_exhausted(hres_select_t *pools, bitstr_t *accepted, bitstr_t *candidates)
{
	bitstr_t *open = bit_copy(accepted);

	for (uint16_t leaf = 0; leaf < pools->leaf_cnt; leaf++) {
		if (!hres_select_check(pools, leaf))
			continue;
		hres_select_return(pools, leaf);
		bit_or(open, pools->leaf[leaf].node_bitmap);
	}
	bit_and(candidates, open);
	FREE_NULL_BITMAP(open);
}

/* Whether the pools bear the allocation. If not, fewer candidates are left. */
static bool pools_bear(const struct job_test *test, const struct berth_allocation *allocation)
{
	hres_select_t *pools = test->job->hres_select;
	bitstr_t *required = test->job->details->req_node_bitmap;
	bitstr_t *accepted = bit_alloc(bit_size(test->nodes));

	for (int i = 0; required && next_node_bitmap(required, &i); i++)
		accept_node(pools, i, accepted);
	for (uint32_t i = 0; i < allocation->count; i++)
		accept_node(pools, allocation->shares[i].node, accepted);

	bool borne = allocation->count && bit_set_count(accepted) == (int)allocation->count;

	if (!borne)
		drop_exhausted(pools, accepted, test->nodes);
	for (int i = 0; next_node_bitmap(accepted, &i); i++)
		hres_select_return(pools, hres_select_find_leaf(pools, i));
	FREE_NULL_BITMAP(accepted);
	return borne;
}

enum berth_status decide_within_pools(const struct job_test *test, const struct berth_query *query,
				      struct berth_decision *decision)
{
	if (!test->job->hres_select)
		return berth_decide(adapter.cluster, query, decision);
	/* For a look ahead, backfill has put in what it expects to be free. */
	if (test->mode != SELECT_MODE_WILL_RUN)
		hres_pre_select(test->job, test->mode == SELECT_MODE_TEST_ONLY);

	enum berth_status status = BERTH_OK;

	*decision = (struct berth_decision){ 0 };
	while (!status && !pools_bear(test, &decision->allocation))
		status = berth_decide(adapter.cluster, query, decision);
	return status;
}

#else

enum berth_status decide_within_pools(const struct job_test *test, const struct berth_query *query,
				      struct berth_decision *decision)
{
	(void)test;
	return berth_decide(adapter.cluster, query, decision);
}

#endif
