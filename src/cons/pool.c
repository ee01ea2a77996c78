/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gathers the nodes that have something to offer. */
#include "topology.h"

const struct berth_state *berth_state_at(struct berth_search *search, uint32_t node,
					 const struct berth_moment *moment)
{
	struct berth_load *load = berth_load_at(search->cluster, node, &search->view->rule, moment);

	if (search->query->question != BERTH_EVER)
		berth_load_withhold(load, node, &search->query->overlay);
	return berth_state_of(search->cluster, load);
}

static void add_penalised(struct berth_search *search, const struct berth_bunch *bunch)
{
	const struct berth_query *query = search->query;
	struct berth_bunch *pool = search->scratch->pool;
	uint32_t first = search->pool_size;

	pool[search->pool_size++] = *bunch;
	for (uint32_t p = 0; p < query->penalty_count; p++) {
		uint64_t penalised = query->penalties[p].nodes[bunch->word];

		for (uint32_t i = first, end = search->pool_size; i < end; i++) {
			struct berth_bunch *part = &pool[i];

			if (!(part->nodes & penalised))
				continue;
			if (part->nodes & ~penalised) {
				pool[search->pool_size] = *part;
				pool[search->pool_size++].nodes &= ~penalised;
				part->nodes &= penalised;
			}
			part->weight += query->penalties[p].weight;
		}
	}
}

/* Fills in all but the bunch's nodes; false if they are of no use. */
static bool appraise(struct berth_search *search, const struct berth_state *state,
		     struct berth_bunch *bunch)
{
	const struct berth_shape *shape = search->shape;

	bunch->state = state;
	bunch->offer.tasks = 0;
	if (state->free_cpus < shape->outline.least_cpus &&
	    !(shape->outline.demand.flags & BERTH_WHOLE_NODE))
		return false;

	struct berth_memo *memo = berth_memo_for(search->cluster, shape, state);
	const struct berth_offer *offer = &memo->offer;
	bool own_choice = !(shape->outline.demand.flags & BERTH_LEAST_LOADED_NODE) &&
			  !(search->request->flags & BERTH_LAST_NODES_FIRST);

	if (!offer->tasks)
		return false;
	bunch->offer = *offer;
	bunch->weight = state->weight * BERTH_WEIGHT_UNIT;
	bunch->grade =
		own_choice ? offer->idles_gpus << 17 | offer->shortfall << 1 | offer->far : 0;
	bunch->cost = search->query->question == BERTH_EVER
			      ? 0
			      : berth_memo_cost(search->cluster, shape, memo);
	return true;
}

static void admit(struct berth_search *search, struct berth_bunch *bunch, uint32_t word,
		  uint64_t nodes)
{
	bunch->word = word;
	bunch->nodes = nodes;
	berth_amount_add(&search->pooled, &bunch->offer, __builtin_popcountll(nodes));
	add_penalised(search, bunch);
}

void berth_pool_add(struct berth_search *search, const struct berth_state *state, uint32_t word,
		    uint64_t nodes)
{
	struct berth_bunch bunch;

	if (appraise(search, state, &bunch))
		admit(search, &bunch, word, nodes);
}

static void add_flocks(struct berth_search *search, const uint64_t *nodes)
{
	const struct berth_view *view = search->view;
	size_t words = search->cluster->words;
	struct berth_bunch bunch = { 0 };

	for (uint32_t word = 0; word < words; word++) {
		size_t count = nodes[word] ? view->flock_counts[word] : 0;

		for (size_t i = 0; i < count; i++) {
			const struct berth_flock *flock = &view->flocks[i * words + word];

			if (!(flock->nodes & nodes[word]))
				continue;
			if (flock->state != bunch.state)
				appraise(search, flock->state, &bunch);
			if (bunch.offer.tasks)
				admit(search, &bunch, word, flock->nodes & nodes[word]);
		}
	}
}

/* Going backwards, the first event met for a node is the one that holds. */
static void add_events(struct berth_search *search, uint64_t *waiting)
{
	const struct berth_timeline *timeline = &search->shape->timeline;
	struct berth_bunch bunch = { 0 };
	size_t end = timeline->count;

	for (size_t low = 0; low < end;) {
		size_t middle = low + (end - low) / 2;

		if (timeline->events[middle].time <= search->moment.time)
			low = middle + 1;
		else
			end = middle;
	}
	while (end) {
		const struct berth_event *event = &timeline->events[--end];
		uint32_t word = event->node / 64;
		uint64_t nodes = UINT64_C(1) << event->node % 64;

		/* The nodes of a wide job mostly come free alike. */
		while (end && timeline->events[end - 1].state == event->state &&
		       timeline->events[end - 1].node / 64 == word)
			nodes |= UINT64_C(1) << timeline->events[--end].node % 64;
		nodes &= waiting[word];
		if (!nodes)
			continue;
		waiting[word] &= ~nodes;
		if (event->state != bunch.state)
			appraise(search, event->state, &bunch);
		if (bunch.offer.tasks)
			admit(search, &bunch, word, nodes);
	}
}

static void add_overlaid(struct berth_search *search, uint64_t *waiting)
{
	for (uint32_t word = 0; word < search->cluster->words; word++) {
		uint64_t nodes = waiting[word] & search->query->overlay.nodes[word];

		waiting[word] &= ~nodes;
		for (; nodes; nodes &= nodes - 1) {
			uint32_t node = 64 * word + __builtin_ctzll(nodes);

			berth_pool_add(search, berth_state_at(search, node, &search->moment), word,
				       nodes & -nodes);
		}
	}
}

void berth_pool_gather(struct berth_search *search, const uint64_t *skip)
{
	uint64_t *waiting = search->scratch->waiting;

	search->pool_size = 0;
	search->pooled = (struct berth_amount){ 0 };
	for (uint32_t word = 0; word < search->cluster->words; word++)
		waiting[word] = search->scratch->candidates[word] & ~(skip ? skip[word] : 0);
	if (search->query->question != BERTH_EVER) {
		berth_bar_blocks(search, waiting);
		if (search->query->overlay.nodes)
			add_overlaid(search, waiting);
	}
	if (search->moment.time != BERTH_AT_ONCE &&
	    berth_timeline_reach(search, search->moment.time))
		add_events(search, waiting);
	add_flocks(search, waiting);
}

struct berth_amount berth_pool_estimate(struct berth_search *search)
{
	search->pool_size = 0;
	search->pooled = (struct berth_amount){ 0 };
	add_flocks(search, search->scratch->candidates);
	return search->pooled;
}
