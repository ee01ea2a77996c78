/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A job that has totals of both tasks and GRES, on a fixed number of nodes, may
 * need some nodes that are rich in the one and some that are rich in the other.
 * No order of the nodes finds that mixture, so picks are swapped until it is met.
 */
#include "search.h"

#define MOST_ROUNDS 32

/* Different offers among the picks that are weighed in one round. */
#define MOST_OFFERS 16

struct swap {
	struct berth_offer out;
	const struct berth_bunch *in;
	double lack;
};

static double part_lacking(int64_t have, int64_t need)
{
	return have < need ? (double)(need - have) / (double)need : 0;
}

static double lack_of(const struct berth_amount *have, const struct berth_amount *need)
{
	double lack = part_lacking(have->tasks, need->tasks);

	for (int i = 0; i < BERTH_TOTALS; i++)
		lack += part_lacking(have->totals[i], need->totals[i]);
	return lack;
}

static double lack_after(struct berth_amount have, const struct berth_amount *need,
			 const struct berth_offer *out, const struct berth_offer *in)
{
	berth_amount_add(&have, out, -1);
	berth_amount_add(&have, in, 1);
	return lack_of(&have, need);
}

static bool same_offer(const struct berth_offer *a, const struct berth_offer *b)
{
	return a->tasks == b->tasks && !memcmp(a->totals, b->totals, sizeof(a->totals));
}

static uint32_t list_offers(const struct berth_search *search, uint32_t first,
			    struct berth_offer *offers)
{
	uint32_t count = 0;

	for (uint32_t i = first; i < search->pick_count && count < MOST_OFFERS; i++) {
		uint32_t place = 0;

		offers[count] = search->scratch->picks[i].offer;
		while (!same_offer(&offers[place], &offers[count]))
			place++;
		count += place == count;
	}
	return count;
}

/* Its `in` is NULL if no swap helps. */
static struct swap best_swap(const struct berth_search *search, const struct berth_need *need,
			     const struct berth_filter *filter, uint32_t first)
{
	struct swap best = { .lack = lack_of(&search->picked, &need->least) };
	struct berth_offer offers[MOST_OFFERS];
	uint32_t count = list_offers(search, first, offers);

	for (uint32_t i = filter->first; i < berth_min(filter->end, search->pool_size); i++) {
		const struct berth_bunch *bunch = &search->scratch->pool[i];

		for (uint32_t o = 0; o < count && berth_filter_nodes(search, filter, bunch); o++) {
			double lack =
				lack_after(search->picked, &need->least, &offers[o], &bunch->offer);

			if (lack < best.lack || (lack == best.lack && best.in &&
						 berth_is_better(search, bunch, best.in)))
				best = (struct swap){ offers[o], bunch, lack };
		}
	}
	return best;
}

void berth_balance(struct berth_search *search, const struct berth_need *need,
		   const struct berth_filter *filter, uint32_t first)
{
	const struct berth_amount *least = &need->least;
	struct berth_pick *picks = search->scratch->picks;

	for (int round = 0; round < MOST_ROUNDS && !berth_covers(&search->picked, least) &&
			    !berth_is_weary(search);
	     round++) {
		struct swap swap = best_swap(search, need, filter, first);

		search->effort += search->pool_size + search->pick_count;
		if (!swap.in)
			return;
		for (uint32_t i = search->pick_count; i-- > first;) {
			uint64_t nodes = berth_filter_nodes(search, filter, swap.in);
			struct berth_pick last = picks[search->pick_count - 1];

			if (!nodes || !same_offer(&picks[i].offer, &swap.out) ||
			    lack_after(search->picked, least, &swap.out, &swap.in->offer) >=
				    lack_of(&search->picked, least))
				continue;
			picks[search->pick_count - 1] = picks[i];
			picks[i] = last;
			berth_unpick(search, search->pick_count - 1);
			berth_pick(search, swap.in, 64 * swap.in->word + __builtin_ctzll(nodes));
		}
	}
}
