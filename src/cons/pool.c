/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gathers the nodes that have something to offer. */
#include "topology.h"

static const struct berth_load *load_at(struct berth_search *search, uint32_t node,
					const struct berth_moment *moment)
{
	struct berth_load *load = berth_load_at(search->cluster, node, &search->view->rule, moment);

	if (search->query->question != BERTH_EVER)
		berth_load_withhold(load, node, &search->query->overlay);
	return load;
}

const struct berth_state *berth_state_at(struct berth_search *search, uint32_t node,
					 const struct berth_moment *moment)
{
	return berth_state_of(search->cluster, load_at(search, node, moment));
}

struct berth_offer berth_offer_at(struct berth_search *search, uint32_t node,
				  const struct berth_moment *moment)
{
	const struct berth_outline *outline = &search->shape->outline;
	const struct berth_load *load = load_at(search, node, moment);
	const struct berth_kind *kind = load->host->kind;
	uint64_t cores = kind->cores;

	/* Most answers are a plain no, which needs no state. */
	for (uint32_t word = 0; word < kind->words; word++)
		cores -= __builtin_popcountll(load->taken[word]);
	if (cores * kind->node.threads < outline->least_cpus ||
	    outline->demand.memory > berth_less(kind->node.memory, load->memory))
		return (struct berth_offer){ 0 };
	return berth_memo_for(search->cluster, search->shape, berth_state_of(search->cluster, load))
		->offer;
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
	if (state->free_cpus < shape->outline.least_cpus)
		return false;

	struct berth_memo *memo = berth_memo_for(search->cluster, shape, state);
	const struct berth_offer *offer = &memo->offer;

	if (!offer->tasks)
		return false;
	bunch->offer = *offer;
	bunch->weight = state->weight * BERTH_WEIGHT_UNIT;
	bunch->grade = berth_has_own_choice(search)
			       ? offer->idles_gpus << 17 | offer->shortfall << 1 | offer->far
			       : 0;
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

static const struct berth_flock *flock_at(const struct berth_search *search, uint32_t word,
					  size_t place)
{
	return &search->view->flocks[place * search->cluster->words + word];
}

/* How many of a word's flocks are worth a look. */
static size_t flocks_in(const struct berth_search *search, uint32_t word, uint64_t nodes)
{
	return nodes && search->view->most_free[word] >= search->shape->outline.least_cpus
		       ? search->view->flock_counts[word]
		       : 0;
}

static bool may_serve(const struct berth_search *search, const struct berth_flock *flock,
		      uint64_t nodes)
{
	return flock->free_cpus >= search->shape->outline.least_cpus && flock->nodes & nodes;
}

/* With a sample, each kind is passed over once it has given enough. */
static void add_flocks(struct berth_search *search, const uint64_t *waiting,
		       struct berth_sample *sample)
{
	struct berth_bunch bunch = { 0 };

	for (uint32_t word = 0; word < search->cluster->words; word++) {
		uint64_t nodes = waiting[word];
		size_t count = flocks_in(search, word, nodes);
		uint32_t first = search->pool_size;

		if (count && sample && sample->sated)
			nodes &= ~berth_sated_nodes(search, word);
		for (size_t i = 0; i < count && nodes; i++) {
			const struct berth_flock *flock = flock_at(search, word, i);

			if (!may_serve(search, flock, nodes))
				continue;
			if (flock->state != bunch.state)
				appraise(search, flock->state, &bunch);
			if (bunch.offer.tasks)
				admit(search, &bunch, word, flock->nodes & nodes);
		}
		if (sample && first < search->pool_size &&
		    berth_sample_count(search, sample, first))
			return;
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

static void gather(struct berth_search *search, const uint64_t *skip, struct berth_sample *sample)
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
	add_flocks(search, waiting, sample);
}

void berth_pool_gather(struct berth_search *search, const uint64_t *skip)
{
	gather(search, skip, NULL);
}

bool berth_pool_sample(struct berth_search *search)
{
	struct berth_sample sample = { 0 };

	gather(search, NULL, berth_sample_begin(search) ? &sample : NULL);
	return sample.partial;
}

struct berth_amount berth_pool_estimate(struct berth_search *search)
{
	const struct berth_state *state = NULL;
	struct berth_amount sum = { 0 };
	struct berth_offer offer = { 0 };

	for (uint32_t word = 0; word < search->cluster->words; word++) {
		uint64_t nodes = search->scratch->candidates[word];
		size_t count = flocks_in(search, word, nodes);

		for (size_t i = 0; i < count; i++) {
			const struct berth_flock *flock = flock_at(search, word, i);

			if (!may_serve(search, flock, nodes))
				continue;
			if (flock->state != state)
				offer = berth_memo_for(search->cluster, search->shape, flock->state)
						->offer;
			state = flock->state;
			berth_amount_add(&sum, &offer, __builtin_popcountll(flock->nodes & nodes));
			if (berth_covers(&sum, &search->need.least))
				return sum;
		}
	}
	return sum;
}

static int by_place(const void *left, const void *right)
{
	const struct berth_bunch *a = left;
	const struct berth_bunch *b = right;

	if (a->word != b->word)
		return a->word < b->word ? -1 : 1;
	return (a->nodes > b->nodes) - (a->nodes < b->nodes);
}

void berth_pool_sort(struct berth_search *search)
{
	qsort(search->scratch->pool, search->pool_size, sizeof(struct berth_bunch), by_place);
}
