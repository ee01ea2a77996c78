/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Takes nodes from the pool, best first. */
#include "preference.h"

void berth_pick(struct berth_search *search, const struct berth_bunch *bunch, uint32_t node)
{
	search->scratch->picks[search->pick_count++] =
		(struct berth_pick){ node, 0, bunch->weight, bunch->state, bunch->offer };
	berth_bits_set(search->scratch->chosen, node);
	berth_amount_add(&search->picked, &bunch->offer, 1);
}

void berth_unpick(struct berth_search *search, uint32_t count)
{
	while (search->pick_count > count) {
		const struct berth_pick *pick = &search->scratch->picks[--search->pick_count];

		berth_bits_clear(search->scratch->chosen, pick->node);
		berth_amount_add(&search->picked, &pick->offer, -1);
	}
}

bool berth_picks_complete(const struct berth_search *search, const struct berth_need *need)
{
	return search->pick_count >= need->wanted_nodes &&
	       berth_covers(&search->picked, &need->least);
}

/* The parts of the job's tasks and GRES that an offer would hold, added up. */
static double size_of(const struct berth_search *search, const struct berth_offer *offer)
{
	const struct berth_amount *least = &search->need.least;
	double size = least->tasks > least->nodes ? offer->tasks / (double)least->tasks : 0;

	for (int i = 0; i < BERTH_TOTALS; i++)
		size += least->totals[i] ? offer->totals[i] / (double)least->totals[i] : 0;
	return size;
}

bool berth_is_better(const struct berth_search *search, const struct berth_bunch *a,
		     const struct berth_bunch *b)
{
	if (search->order) {
		if (search->order == BERTH_BY_SIZE &&
		    size_of(search, &a->offer) != size_of(search, &b->offer))
			return size_of(search, &a->offer) > size_of(search, &b->offer);
		if (a->offer.shortfall != b->offer.shortfall)
			return a->offer.shortfall < b->offer.shortfall;
	}
	if (a->weight != b->weight)
		return a->weight < b->weight;
	if (search->request->flags & BERTH_LAST_NODES_FIRST)
		return a->word != b->word ? a->word > b->word : a->nodes > b->nodes;
	if (a->grade != b->grade)
		return a->grade < b->grade;
	if (a->cost != b->cost)
		return a->cost < b->cost;
	return a->word != b->word ? a->word < b->word
				  : (a->nodes & -a->nodes) < (b->nodes & -b->nodes);
}

static void sift_down(const struct berth_search *search, size_t size, size_t place)
{
	struct berth_bunch **heap = search->scratch->heap;
	struct berth_bunch *bunch = heap[place];

	for (size_t child; (child = 2 * place + 1) < size; place = child) {
		if (child + 1 < size && berth_is_better(search, heap[child + 1], heap[child]))
			child++;
		if (!berth_is_better(search, heap[child], bunch))
			break;
		heap[place] = heap[child];
	}
	heap[place] = bunch;
}

static bool would_complete(const struct berth_search *search, const struct berth_need *need,
			   const struct berth_bunch *bunch)
{
	struct berth_amount sum = search->picked;

	berth_amount_add(&sum, &bunch->offer, 1);
	return sum.nodes >= need->wanted_nodes && berth_covers(&sum, &need->least);
}

/*
 * What is left of a job after its large nodes goes on the smallest that can finish it, of those
 * where it strands the least.
 */
static const struct berth_bunch *tightest(const struct berth_search *search,
					  const struct berth_need *need,
					  const struct berth_filter *filter,
					  const struct berth_bunch *best)
{
	bool far = best->offer.far;
	int64_t least = berth_stranding_of_rest(search, best, need);

	for (uint32_t i = filter->first; i < berth_min(filter->end, search->pool_size); i++) {
		const struct berth_bunch *bunch = &search->scratch->pool[i];

		if (bunch->weight != best->weight ||
		    bunch->offer.idles_gpus != best->offer.idles_gpus || bunch->offer.far > far)
			continue;

		bool tighter = bunch->offer.shortfall > best->offer.shortfall ||
			       (bunch->offer.shortfall == best->offer.shortfall &&
				berth_is_better(search, bunch, best));

		if (!(tighter || least > 0) || !berth_filter_nodes(search, filter, bunch) ||
		    !would_complete(search, need, bunch))
			continue;

		int64_t stranding = berth_stranding_of_rest(search, bunch, need);

		if (stranding < least || (stranding == least && tighter)) {
			best = bunch;
			least = stranding;
		}
	}
	return best;
}

/* True once there is no call for more nodes. */
static bool take_from(struct berth_search *search, const struct berth_need *need,
		      const struct berth_filter *filter, const struct berth_bunch *bunch)
{
	for (uint64_t nodes; (nodes = berth_filter_nodes(search, filter, bunch));) {
		if (bunch->grade > 1 && search->pick_count >= need->wanted_nodes &&
		    would_complete(search, need, bunch)) {
			bunch = tightest(search, need, filter, bunch);
			nodes = berth_filter_nodes(search, filter, bunch);
		}
		berth_pick(search, bunch,
			   64 * bunch->word + (search->request->flags & BERTH_LAST_NODES_FIRST
						       ? 63 - __builtin_clzll(nodes)
						       : __builtin_ctzll(nodes)));
		if (search->pick_count >= need->max_nodes || berth_picks_complete(search, need))
			return true;
	}
	return false;
}

static void take_in_order(struct berth_search *search, const struct berth_need *need,
			  const struct berth_filter *filter)
{
	struct berth_bunch **heap = search->scratch->heap;
	const struct berth_bunch *best = NULL;
	size_t size = 0;

	for (uint32_t i = filter->first; i < berth_min(filter->end, search->pool_size); i++) {
		struct berth_bunch *bunch = &search->scratch->pool[i];

		if (!berth_filter_nodes(search, filter, bunch))
			continue;
		heap[size++] = bunch;
		if (!best || berth_is_better(search, bunch, best))
			best = bunch;
	}
	/* Most jobs are done with the best bunch, and need no heap. */
	if (!best || take_from(search, need, filter, best))
		return;
	for (size_t place = size / 2; place--;)
		sift_down(search, size, place);
	while (size && !take_from(search, need, filter, heap[0])) {
		heap[0] = heap[--size];
		sift_down(search, size, 0);
	}
}

bool berth_fill(struct berth_search *search, const struct berth_need *need,
		const struct berth_filter *filter)
{
	uint32_t count = search->pick_count;
	enum berth_order order = search->order;
	/* Even shares are not enough beside a small node that is picked already, or on fewer nodes.
	 */
	enum berth_order last = count || need->max_nodes < search->need.wanted_nodes
					? BERTH_BY_SIZE
					: BERTH_BY_SHORTFALL;

	if (count >= need->max_nodes || berth_picks_complete(search, need))
		return count <= need->max_nodes && berth_covers(&search->picked, &need->least);
	take_in_order(search, need, filter);
	while (search->order < last && search->pick_count == need->max_nodes &&
	       !berth_covers(&search->picked, &need->least)) {
		berth_unpick(search, count);
		search->order++;
		take_in_order(search, need, filter);
	}
	search->order = order;
	if (need->least.totals[0] && search->pick_count == need->max_nodes)
		berth_balance(search, need, filter, count);
	if (berth_covers(&search->picked, &need->least))
		return true;
	berth_unpick(search, count);
	return false;
}

void berth_sort_picks(struct berth_search *search)
{
	struct berth_scratch *scratch = search->scratch;
	uint32_t count = 1;

	while (count < search->pick_count &&
	       scratch->picks[count - 1].node < scratch->picks[count].node)
		count++;
	if (count >= search->pick_count)
		return;
	for (uint32_t i = 0; i < search->pick_count; i++) {
		scratch->spare_picks[i] = scratch->picks[i];
		scratch->numbers[scratch->picks[i].node] = i;
	}
	count = 0;
	BERTH_FOR_EACH_BIT(node, scratch->chosen, search->cluster->node_count)
		scratch->picks[count++] = scratch->spare_picks[scratch->numbers[node]];
}
