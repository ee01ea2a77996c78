/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Answers a query by the least disturbing means: idle cores, shared cores, victims, waiting. */
#include "cons/caches.h"
#include "cons/fit/job_totals.h"
#include "cons/fit/shape.h"
#include "cons/fit/work.h"
#include "cons/index/cluster_data.h"
#include "cons/index/view.h"
#include "cons/index/view_key.h"
#include "cons/plan/lookahead.h"
#include "cons/plan/preempt.h"
#include "cons/select/candidates.h"
#include "cons/select/choose.h"
#include "cons/select/context.h"
#include "cons/select/picks.h"
#include "cons/select/scratch.h"
#include "cons/select/topology.h"
#include "core/arithmetic.h"

#include <berth/bitstring.h>
#include <berth/decide.h>
#include <berth/network.h>

static bool use_view(struct berth_search *search, struct berth_view_key view_key, bool evicts)
{
	view_key.evicts = evicts;
	search->view = berth_view_for(search->cluster, &view_key);
	return search->view;
}

static bool fits_under(struct berth_search *search, struct berth_view_key view_key)
{
	return use_view(search, view_key, false) && berth_gather_and_choose(search);
}

/* Doubles the depth each time, so that a deep partition needs only a few views. */
static bool fits_by_sharing(struct berth_search *search)
{
	const struct berth_request *request = search->request;

	if (request->demand.sharing != BERTH_SHARED_CORES ||
	    !fits_under(search, berth_loosest_view_key(request)))
		return false;
	for (uint32_t depth = 0; depth < berth_deepest_sharing(request);
	     depth = berth_max(2 * depth, 1))
		if (fits_under(search, berth_shared_view_key(request, depth)))
			return true;
	return fits_under(search, berth_loosest_view_key(request));
}

static void set_candidates(struct berth_search *search, const uint64_t *but)
{
	const struct berth_cluster *cluster = search->cluster;
	const uint64_t *required = search->request->required;
	const uint64_t *allowed = berth_nodes_or_all(cluster, search->query->candidates);
	uint64_t *candidates = search->scratch->candidates;
	uint64_t named = 0;

	for (uint32_t word = 0; word < cluster->words; word++) {
		candidates[word] = allowed[word] & cluster->present[word] & ~(but ? but[word] : 0);
		named += required ? __builtin_popcountll(required[word] & cluster->present[word])
				  : 0;
	}
	if (named >= search->job_totals.max_nodes)
		berth_bits_and(candidates, candidates, required, cluster->node_count);
}

static bool fits_with_victims(struct berth_search *search, struct berth_view_key view_key,
			      bool suspend_only, struct berth_decision *decision)
{
	/* The view without any of them gives a quick no. It is made once a no has been slow. */
	view_key.evicts = true;
	if (berth_view_find(search->cluster, &view_key) && use_view(search, view_key, true)) {
		berth_candidates_gather(search, NULL);
		if (!berth_covers(&search->gathered, &search->job_totals.least))
			return false;
	}
	if (use_view(search, view_key, false) && berth_preempt(search, suspend_only, decision))
		return true;
	use_view(search, view_key, true);
	return false;
}

/* A job waits for nodes that are nearly ready, rather than take more victims elsewhere. */
static bool may_start(const struct berth_search *search, const struct berth_decision *decision)
{
	for (uint32_t i = 0; i < decision->victim_count; i++)
		if (decision->victims[i].eviction == BERTH_KILL)
			return true;
	return !search->query->unready ||
	       !berth_bits_overlap(search->scratch->chosen, search->query->unready,
				   search->cluster->node_count);
}

static bool decide_now(struct berth_search *search, struct berth_decision *decision)
{
	const struct berth_query *query = search->query;
	const struct berth_request *request = search->request;
	bool sharer = request->demand.sharing == BERTH_SHARED_CORES;

	if (!query->lost_count) {
		if (fits_under(search, berth_idle_view_key(request)))
			return true;
		/* A lower tier gives way before the job's own has to take turns with it. */
		if (query->may_evict && sharer && request->partition.flags & BERTH_SUSPENDS_LOWER &&
		    fits_with_victims(search, berth_idle_view_key(request), true, decision))
			return true;
		if (!search->shape)
			return false;
		if (fits_by_sharing(search))
			return true;
	}
	if (!query->may_evict)
		return false;
	set_candidates(search, NULL);
	return fits_with_victims(search, berth_loosest_view_key(request), false, decision) &&
	       may_start(search, decision);
}

static bool decide_when(struct berth_search *search, struct berth_decision *decision)
{
	const struct berth_query *query = search->query;
	const struct berth_request *request = search->request;
	bool sharer = request->demand.sharing == BERTH_SHARED_CORES;

	/* Looking ahead begins at the present, but only under one view key. */
	if (query->from == BERTH_AT_ONCE && (sharer || query->may_evict) && !query->lost_count &&
	    (fits_under(search, berth_idle_view_key(request)) || fits_by_sharing(search)))
		return true;
	if (query->may_evict && query->name_victims && query->from == BERTH_AT_ONCE &&
	    query->until == BERTH_AT_ONCE)
		return fits_with_victims(search, berth_loosest_view_key(request), false, decision);
	if (!use_view(search, berth_loosest_view_key(request), query->may_evict) ||
	    !berth_look_ahead(search))
		return false;
	if (search->moment.time > query->from)
		decision->last = berth_last_to_end(search->cluster, search->moment.time);
	if (!query->may_evict || !query->name_victims)
		return true;
	return use_view(search, berth_loosest_view_key(request), false) &&
	       berth_preempt(search, false, decision);
}

static bool answer(struct berth_search *search, struct berth_decision *decision)
{
	switch (search->query->question) {
	case BERTH_NOW:
		return decide_now(search, decision);
	case BERTH_WHEN:
		return decide_when(search, decision);
	case BERTH_EVER:
		break;
	}
	return fits_under(search, (struct berth_view_key){ .layer = BERTH_LAYER_EMPTY });
}

/*
 * Whether the job leaves the sockets of its GRES although a node is empty, and could have more
 * nodes instead. Where only other jobs crowd it out, more nodes would waste their GRES.
 */
static bool outgrows_sockets(const struct berth_search *search)
{
	const struct berth_request *request = search->request;

	if (!request->gres_count || search->reach == BERTH_NEAR ||
	    search->query->question != BERTH_NOW ||
	    search->pick_count >= search->job_totals.max_nodes || search->query->node_selector)
		return false;
	for (uint32_t i = 0; i < request->gres_count; i++)
		if (!request->gres[i].per_node)
			return false;
	for (uint32_t i = 0; i < search->pick_count; i++)
		if (search->cluster->nodes[search->scratch->picks[i].node].count)
			return false;
	return true;
}

static enum berth_status decide(struct berth_cluster *cluster, const struct berth_query *query,
				struct berth_decision *decision, bool *outgrown)
{
	struct berth_search search = {
		.cluster = cluster,
		.scratch = cluster->scratch,
		.query = query,
		.request = query->request,
		.moment = BERTH_PRESENT,
	};

	*decision = (struct berth_decision){ 0 };
	cluster->scratch->shortage = BERTH_SHORT_OF_NODES;
	cluster->scratch->looked_ahead.shape_serial = 0;
	if (!berth_request_valid(query->request))
		return BERTH_NO_ROOM;
	cluster->fit->memo_effort = 0;
	berth_topology_select(cluster, query->network);
	search.job_totals = berth_job_totals_of(query->request);
	if (search.job_totals.least.nodes >
	    (int64_t)berth_min(search.job_totals.max_nodes, cluster->node_count))
		return BERTH_NO_ROOM;
	berth_caches_renew(cluster);
	search.shape = berth_shape_of(cluster, query->request, &search.job_totals);
	if (!search.shape)
		return BERTH_NO_MEMORY;
	set_candidates(&search, query->unready);

	bool fits = answer(&search, decision);

	decision->allocation =
		(struct berth_allocation){ search.pick_count, search.scratch->shares };
	*outgrown = fits && !decision->victim_count && outgrows_sockets(&search);
	cluster->scratch->last_group_count = search.group_count;
	berth_unpick(&search, 0);
	if (fits && !cluster->short_of_memory)
		return BERTH_OK;
	*decision = (struct berth_decision){ 0 };
	if (cluster->short_of_memory)
		return BERTH_NO_MEMORY;
	return search.no_route ? BERTH_NO_ROUTE : BERTH_NO_ROOM;
}

enum berth_status berth_decide(struct berth_cluster *cluster, const struct berth_query *query,
			       struct berth_decision *decision)
{
	bool outgrown = false;
	enum berth_status status = decide(cluster, query, decision, &outgrown);

	if (status || !outgrown)
		return status;

	struct berth_request near = *query->request;
	struct berth_query idle = *query;

	near.demand.flags |= BERTH_NEAR_CORES_ONLY;
	idle.request = &near;
	idle.may_evict = false;
	status = decide(cluster, &idle, decision, &outgrown);
	if (status == BERTH_OK || status == BERTH_NO_MEMORY)
		return status;
	return decide(cluster, query, decision, &outgrown);
}
