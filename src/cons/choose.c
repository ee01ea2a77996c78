/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Chooses a job's nodes from the pool, by whichever policy applies. */
#include "referee.h"
#include "split_choice.h"
#include "topology.h"

/* Further nodes to try when offers that add up cannot be settled. */
#define EXTRA_NODES 4

/* States of node to give up on when even that fails. */
#define MOST_DROPPED 8

/* What is left of a list of sizes is divided by this at each try, once the search is weary. */
#define WEARY_STRIDE 8

static bool pick_required(struct berth_search *search)
{
	const uint64_t *required = search->request->required;
	uint64_t missing = 0;

	berth_unpick(search, 0);
	if (!required)
		return true;
	for (uint32_t i = 0; i < search->pool_size; i++) {
		const struct berth_bunch *bunch = &search->scratch->pool[i];

		for (uint64_t nodes = bunch->nodes & required[bunch->word]; nodes;
		     nodes &= nodes - 1)
			berth_pick(search, bunch, 64 * bunch->word + __builtin_ctzll(nodes));
	}
	for (uint32_t word = 0; word < search->cluster->words; word++)
		missing |= required[word] & search->cluster->present[word] &
			   ~search->scratch->chosen[word];
	return !missing;
}

static bool fill_by_policy(struct berth_search *search, const struct berth_need *need)
{
	const struct berth_topology *topology = search->cluster->topology;
	uint32_t flags = search->request->flags;
	bool contiguous = flags & BERTH_CONTIGUOUS;

	/* Blocks bind every job; switches only those with no other policy. */
	if (topology &&
	    (topology->network == BERTH_BLOCKS || !(contiguous || flags & BERTH_IGNORE_NETWORK)))
		return berth_fill_close(search, need);
	if (search->query->referee.binding) {
		bool allowed = berth_fill_by_referee(search, need);

		search->no_route |= !allowed;
		return allowed;
	}
	if (contiguous)
		return berth_fill_contiguous(search, need);
	return (search->query->referee.narrow && berth_fill_by_referee(search, need)) ||
	       berth_fill(search, need, &BERTH_ANY_NODE);
}

static bool try_need(struct berth_search *search, const struct berth_need *need)
{
	search->effort += search->pool_size + berth_min(need->wanted_nodes, search->pooled.nodes);
	if (!pick_required(search) || search->pick_count > need->max_nodes ||
	    !fill_by_policy(search, need))
		return false;
	berth_sort_picks(search);
	return true;
}

/* Notes in *suspect the state of a node that could not take its part, if one is known. */
static bool settle(struct berth_search *search, const struct berth_state **suspect)
{
	search->culprit = UINT32_MAX;
	search->effort += search->pick_count;
	if (berth_settle(search))
		return true;
	if (search->culprit != UINT32_MAX)
		*suspect = search->scratch->picks[search->culprit].state;
	return false;
}

static bool choose_once(struct berth_search *search, struct berth_need need,
			const struct berth_state **suspect)
{
	search->order = BERTH_BY_PREFERENCE;
	if (!try_need(search, &need))
		return false;
	if (settle(search, suspect))
		return true;

	/* An offer may promise its most tasks and its most GRES, yet not hold both. */
	search->order = BERTH_BY_SHORTFALL;
	for (int extra = 0; extra <= EXTRA_NODES && try_need(search, &need); extra++) {
		if (settle(search, suspect))
			return true;
		if (search->pick_count >= berth_min(need.max_nodes, search->pooled.nodes) ||
		    berth_is_weary(search))
			break;
		need.wanted_nodes = berth_min(search->pick_count + (1U << extra), need.max_nodes);
	}
	return false;
}

/* Takes the nodes in one state out of the pool, but for required ones. False if there are none. */
static bool drop_state(struct berth_search *search, const struct berth_state *state)
{
	const uint64_t *required = search->request->required;
	int64_t before = search->pooled.nodes;

	for (uint32_t i = 0; i < search->pool_size; i++) {
		struct berth_bunch *bunch = &search->scratch->pool[i];
		uint64_t nodes = bunch->nodes & ~(required ? required[bunch->word] : 0);

		if (bunch->state != state)
			continue;
		bunch->nodes &= ~nodes;
		berth_amount_add(&search->pooled, &bunch->offer, -__builtin_popcountll(nodes));
	}
	return search->pooled.nodes < before;
}

static bool choose_as_given(struct berth_search *search, struct berth_need need)
{
	const struct berth_state *suspect = NULL;

	return choose_once(search, need, &suspect);
}

/* A node that cannot take its part must not keep the job from others that can. */
static bool choose_for(struct berth_search *search, struct berth_need need)
{
	for (int dropped = 0; dropped <= MOST_DROPPED; dropped++) {
		const struct berth_state *suspect = NULL;

		if (choose_once(search, need, &suspect))
			return true;
		if (!suspect || berth_is_weary(search) || !drop_state(search, suspect))
			break;
	}
	return berth_choose_by_split(search, &need,
				     &(struct berth_choosing){ pick_required, choose_as_given });
}

static bool on_blocks(const struct berth_search *search)
{
	return search->cluster->topology && search->cluster->topology->network == BERTH_BLOCKS;
}

/* After a failure, the largest size worth trying. One try as a range spares a long walk. */
static size_t next_size(struct berth_search *search, size_t failed)
{
	uint32_t segment = search->request->segment;
	struct berth_need need = search->need;

	need.wanted_nodes = need.max_nodes = failed - 1;
	search->order = BERTH_BY_PREFERENCE;
	if (!on_blocks(search) && !search->query->referee.binding)
		return try_need(search, &need) ? search->pick_count : 0;
	/* Blocks and referees give a range its fewest nodes, and so cannot tell. */
	if (!pick_required(search) || !berth_fill(search, &need, &BERTH_ANY_NODE))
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
	struct berth_need need = search->need;
	size_t least = berth_bits_next(request->sizes, request->size_limit, need.least.nodes);
	size_t size = berth_min(need.max_nodes, search->pooled.nodes);

	for (bool first = true; size >= least && least < request->size_limit; first = false) {
		size = berth_bits_previous(request->sizes,
					   berth_min(size + 1, request->size_limit));
		need.least.nodes = need.wanted_nodes = need.max_nodes = size;
		if (choose_for(search, need))
			return true;
		if (size == least)
			break;
		size = next_size(search, size);
		if (!first && berth_is_weary(search) && size > least)
			size = least + (size - least) / WEARY_STRIDE;
	}
	return false;
}

static bool choose_smallest_size(struct berth_search *search)
{
	const struct berth_request *request = search->request;
	struct berth_need need = search->need;
	size_t most = berth_min(berth_min(need.max_nodes, search->pooled.nodes),
				berth_less(request->size_limit, 1));
	size_t size = berth_bits_next(request->sizes, request->size_limit, need.least.nodes);

	while (size <= most && size < request->size_limit) {
		need.least.nodes = need.wanted_nodes = need.max_nodes = size;
		if (choose_for(search, need))
			return true;
		if (berth_is_weary(search))
			return choose_largest_size(search);
		size = berth_bits_next(request->sizes, request->size_limit, size + 1);
	}
	return false;
}

static enum berth_shortage find_shortage(struct berth_search *search)
{
	struct berth_need need = search->need;
	bool no_route = search->no_route;

	if (search->pooled.nodes < need.least.nodes || !pick_required(search))
		return BERTH_SHORT_OF_NODES;
	if (!on_blocks(search) || !need.least.totals[0])
		return BERTH_SHORT_OF_UNITS;
	memset(need.least.totals, 0, sizeof(need.least.totals));

	bool fits_without = try_need(search, &need);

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
	if (!berth_covers(&search->pooled, &search->need.least))
		return false;
	if (search->query->chooser)
		return berth_follow_chooser(search);
	if (!search->request->sizes)
		return choose_for(search, search->need);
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
