/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Chooses a job's nodes from the candidate list, by whichever policy applies. */
#include "cons/select/choose.h"

#include "cons/fit/job_totals.h"
#include "cons/fit/node_fit.h"
#include "cons/index/cluster_data.h"
#include "cons/index/state.h"
#include "cons/select/candidates.h"
#include "cons/select/compact.h"
#include "cons/select/context.h"
#include "cons/select/contiguous.h"
#include "cons/select/distribute.h"
#include "cons/select/fill.h"
#include "cons/select/node_filter.h"
#include "cons/select/node_selector.h"
#include "cons/select/picks.h"
#include "cons/select/ranking.h"
#include "cons/select/scratch.h"
#include "cons/select/split_choice.h"
#include "cons/select/topology.h"
#include "cons/select/topology_policy.h"
#include "core/arithmetic.h"

#include <berth/bitstring.h>
#include <berth/decide.h>
#include <berth/network.h>

#include <string.h>

/* Further nodes to try when node fits that add up cannot be distributed. */
#define EXTRA_NODES 4

/* States of node to give up on when even that fails. */
#define MOST_DROPPED 8

/* What is left of a list of sizes is divided by this at each try, once over budget. */
#define OVER_BUDGET_STRIDE 8

static bool pick_required(struct berth_search *search)
{
	const uint64_t *required = search->request->required;
	uint64_t missing = 0;

	berth_unpick(search, 0);
	if (!required)
		return true;
	for (uint32_t i = 0; i < search->group_count; i++) {
		const struct berth_candidate_group *group = &search->scratch->groups[i];

		for (uint64_t nodes = group->nodes & required[group->word]; nodes;
		     nodes &= nodes - 1)
			berth_pick(search, group, 64 * group->word + __builtin_ctzll(nodes));
	}
	for (uint32_t word = 0; word < search->cluster->words; word++)
		missing |= required[word] & search->cluster->present[word] &
			   ~search->scratch->chosen[word];
	return !missing;
}

static bool filter_binds(const struct berth_search *search)
{
	return search->query->node_filter.narrow && search->query->node_filter.binding;
}

static bool fill_by_policy(struct berth_search *search, const struct berth_job_totals *job_totals)
{
	const struct berth_topology *topology = search->cluster->topology;
	uint32_t flags = search->request->flags;
	bool contiguous = flags & BERTH_CONTIGUOUS;

	/* Blocks bind every job; switches only those with no other policy. */
	if (topology &&
	    (topology->network == BERTH_BLOCKS || !(contiguous || flags & BERTH_IGNORE_NETWORK)))
		return berth_fill_close(search, job_totals);
	if (filter_binds(search)) {
		bool allowed = berth_fill_by_node_filter(search, job_totals);

		search->no_route |= !allowed;
		return allowed;
	}
	if (contiguous)
		return berth_fill_contiguous(search, job_totals);
	return (search->query->node_filter.narrow &&
		berth_fill_by_node_filter(search, job_totals)) ||
	       berth_fill(search, job_totals, &BERTH_ANY_NODE);
}

static bool try_totals(struct berth_search *search, const struct berth_job_totals *job_totals)
{
	search->effort +=
		search->group_count + berth_min(job_totals->wanted_nodes, search->gathered.nodes);
	if (!pick_required(search) || search->pick_count > job_totals->max_nodes ||
	    !fill_by_policy(search, job_totals))
		return false;
	berth_sort_picks(search);
	return true;
}

/* Notes in *failed_state the state of a node that could not take its part, if one is known. */
static bool try_distribute(struct berth_search *search, const struct berth_state **failed_state)
{
	search->failed_pick = UINT32_MAX;
	search->effort += search->pick_count;
	if (berth_distribute(search))
		return true;
	if (search->failed_pick != UINT32_MAX)
		*failed_state = search->scratch->picks[search->failed_pick].state;
	return false;
}

static bool choose_once(struct berth_search *search, struct berth_job_totals job_totals,
			const struct berth_state **failed_state)
{
	search->order = BERTH_BY_PREFERENCE;
	if (!try_totals(search, &job_totals))
		return false;
	if (try_distribute(search, failed_state))
		return true;

	/* A node fit may promise its most tasks and its most GRES, yet not hold both. */
	search->order = BERTH_BY_SHORTFALL;
	for (int extra = 0; extra <= EXTRA_NODES && try_totals(search, &job_totals); extra++) {
		if (try_distribute(search, failed_state))
			return true;
		if (search->pick_count >= berth_min(job_totals.max_nodes, search->gathered.nodes) ||
		    berth_is_over_budget(search))
			break;
		job_totals.wanted_nodes =
			berth_min(search->pick_count + (1U << extra), job_totals.max_nodes);
	}
	return false;
}

/* Takes the nodes in one state out of the candidate list, but for required ones. False if there are
 * none. */
static bool drop_state(struct berth_search *search, const struct berth_state *state)
{
	const uint64_t *required = search->request->required;
	int64_t before = search->gathered.nodes;

	for (uint32_t i = 0; i < search->group_count; i++) {
		struct berth_candidate_group *group = &search->scratch->groups[i];
		uint64_t nodes = group->nodes & ~(required ? required[group->word] : 0);

		if (group->state != state)
			continue;
		group->nodes &= ~nodes;
		berth_amount_add(&search->gathered, &group->node_fit, -__builtin_popcountll(nodes));
	}
	return search->gathered.nodes < before;
}

static bool choose_as_given(struct berth_search *search, struct berth_job_totals job_totals)
{
	const struct berth_state *failed_state = NULL;

	return choose_once(search, job_totals, &failed_state);
}

/* A node that cannot take its part must not keep the job from others that can. */
static bool choose_for(struct berth_search *search, struct berth_job_totals job_totals)
{
	for (int dropped = 0; dropped <= MOST_DROPPED; dropped++) {
		const struct berth_state *failed_state = NULL;

		if (choose_once(search, job_totals, &failed_state))
			return true;
		if (!failed_state || berth_is_over_budget(search) ||
		    !drop_state(search, failed_state))
			break;
	}
	return berth_choose_by_split(
		search, &job_totals,
		&(struct berth_choice_steps){ pick_required, choose_as_given });
}

static bool on_blocks(const struct berth_search *search)
{
	return search->cluster->topology && search->cluster->topology->network == BERTH_BLOCKS;
}

/* After a failure, the largest size worth trying. One try as a range spares a long walk. */
static size_t next_size(struct berth_search *search, size_t failed)
{
	uint32_t segment = search->request->segment;
	struct berth_job_totals job_totals = search->job_totals;

	job_totals.wanted_nodes = job_totals.max_nodes = failed - 1;
	search->order = BERTH_BY_PREFERENCE;
	if (!on_blocks(search) && !filter_binds(search))
		return try_totals(search, &job_totals) ? search->pick_count : 0;
	/* Blocks and node filters give a range its fewest nodes, and so cannot tell. */
	if (!pick_required(search) || !berth_fill(search, &job_totals, &BERTH_ANY_NODE))
		return 0;
	if (!on_blocks(search))
		return failed - 1;
	if (segment && segment < failed)
		return (failed - 1) / segment * segment;
	return berth_largest_in_blocks(search, failed - 1);
}

static bool choose_largest_size(struct berth_search *search)
{
	const struct berth_request *request = search->request;
	struct berth_job_totals job_totals = search->job_totals;
	size_t least = berth_bits_next(request->sizes, request->size_limit, job_totals.least.nodes);
	size_t size = berth_min(job_totals.max_nodes, search->gathered.nodes);

	for (bool first = true; size >= least && least < request->size_limit; first = false) {
		size = berth_bits_previous(request->sizes,
					   berth_min(size + 1, request->size_limit));
		job_totals.least.nodes = job_totals.wanted_nodes = job_totals.max_nodes = size;
		if (choose_for(search, job_totals))
			return true;
		if (size == least)
			break;
		size = next_size(search, size);
		if (!first && berth_is_over_budget(search) && size > least)
			size = least + (size - least) / OVER_BUDGET_STRIDE;
	}
	return false;
}

static bool choose_smallest_size(struct berth_search *search)
{
	const struct berth_request *request = search->request;
	struct berth_job_totals job_totals = search->job_totals;
	size_t most = berth_min(berth_min(job_totals.max_nodes, search->gathered.nodes),
				berth_less(request->size_limit, 1));
	size_t size = berth_bits_next(request->sizes, request->size_limit, job_totals.least.nodes);

	while (size <= most && size < request->size_limit) {
		job_totals.least.nodes = job_totals.wanted_nodes = job_totals.max_nodes = size;
		if (choose_for(search, job_totals))
			return true;
		if (berth_is_over_budget(search))
			return choose_largest_size(search);
		size = berth_bits_next(request->sizes, request->size_limit, size + 1);
	}
	return false;
}

static enum berth_shortage find_shortage(struct berth_search *search)
{
	struct berth_job_totals job_totals = search->job_totals;
	bool no_route = search->no_route;

	if (search->gathered.nodes < job_totals.least.nodes || !pick_required(search))
		return BERTH_SHORT_OF_NODES;
	if (!on_blocks(search) || !job_totals.least.gres_totals[0])
		return BERTH_SHORT_OF_UNITS;
	memset(job_totals.least.gres_totals, 0, sizeof(job_totals.least.gres_totals));

	bool fits_without = try_totals(search, &job_totals);

	berth_unpick(search, 0);
	search->no_route = no_route;
	return fits_without ? BERTH_SHORT_OF_GRES : BERTH_SHORT_OF_UNITS;
}

enum berth_shortage berth_shortage(const struct berth_cluster *cluster)
{
	return cluster->scratch->shortage;
}

static bool choose(struct berth_search *search)
{
	if (!berth_covers(&search->gathered, &search->job_totals.least))
		return false;
	if (search->query->node_selector)
		return berth_ask_selector(search);
	if (!search->request->sizes)
		return choose_for(search, search->job_totals);
	return search->smallest_size_first ? choose_smallest_size(search)
					   : choose_largest_size(search);
}

bool berth_choose(struct berth_search *search)
{
	if (choose(search))
		return true;
	if (search->query->question == BERTH_NOW)
		search->scratch->shortage = find_shortage(search);
	return false;
}

bool berth_gather_and_choose(struct berth_search *search)
{
	bool partial = berth_candidates_sample(search);

	if (berth_choose(search))
		return true;
	if (!partial)
		return false;
	berth_candidates_gather(search, NULL);
	return berth_choose(search);
}
