/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Victims suffice, are all needed, and come from the lowest ranks. The loop index is the seed. */
#include "asking.h"

#define SEEDS 100
#define STEPS 100

/* With all jobs gone that are on offer before the place `end`. */
static struct fates fates_before(const struct world *world, uint32_t end)
{
	struct fates fates = { 0 };

	for (uint32_t i = 0; i < end; i++)
		fates.of[index_of(world, world->offer[i].key)] = world->offer[i].eviction;
	return fates;
}

static void check_rank(const struct world *world, const struct berth_query *query,
		       const struct fates *fates)
{
	uint32_t place = world->offer_count - 1;

	while (!fates->of[index_of(world, world->offer[place].key)])
		place--;
	while (place && !world->offer[place].next_rank)
		place--;

	struct fates lower = fates_before(world, place);

	REQUIRE(!fits_afresh(world, &lower, *query));
}

static void check_need(const struct world *world, struct ask *ask, const struct fates *fates,
		       const struct berth_allocation *allocation)
{
	memset(ask->required, 0, sizeof(ask->required));
	for (uint32_t i = 0; i < allocation->count; i++)
		berth_bits_set(ask->required, allocation->shares[i].node);
	ask->request.required = ask->query.candidates = ask->required;
	REQUIRE(fits_afresh(world, fates, ask->query));
	for (uint32_t first = 0, end; first < world->offer_count; first = end) {
		struct fates fewer = *fates;

		end = first;
		do
			fewer.of[index_of(world, world->offer[end].key)] = BERTH_KEEP;
		while (++end < world->offer_count && world->offer[end].attached);
		for (uint32_t i = first; i < end; i++)
			REQUIRE(!fates->of[index_of(world, world->offer[i].key)] ==
				!fates->of[index_of(world, world->offer[first].key)]);
		if (fates->of[index_of(world, world->offer[first].key)])
			REQUIRE(!fits_afresh(world, &fewer, ask->query));
	}
}

/* Has the first jobs on offer be in their grace time, as a rank of their own; returns how many. */
static uint32_t signal_some(struct world *world)
{
	uint32_t most = below(world, 4);
	uint32_t count = 0;

	for (; count < world->offer_count && world->offer[count].eviction == BERTH_KILL &&
	       (count < most || world->offer[count].attached);
	     count++) {
		world->offer[count].signalled = true;
		world->offer[count].next_rank = false;
	}
	if (count < world->offer_count)
		world->offer[count].next_rank = true;
	REQUIRE(berth_offer_victims(world->cluster, world->offer, world->offer_count));
	return count;
}

/* If the signalled jobs make room enough, the others are left alone. */
static void check_signalled(const struct world *world, const struct berth_query *query,
			    const struct berth_decision *decision, uint32_t signalled)
{
	struct fates fates = fates_before(world, signalled);

	if (signalled && fits_afresh(world, &fates, *query))
		for (uint32_t i = 0; i < decision->victim_count; i++)
			REQUIRE(decision->victims[i].signalled);
}

START_TEST(victims_are_few_and_low)
{
	struct world *world = world_create(_i, _i % 2 ? BERTH_FLAT : _i / 2 % 4);
	struct berth_decision decision;
	struct ask ask;

	for (int step = 0; step < STEPS; step++) {
		stir(world);
		stir(world);
		offer_victims(world);

		uint32_t signalled = _i % 3 ? 0 : signal_some(world);

		ask_plainly(world, &ask);
		ask.query.may_evict = true;
		/* With these, a job that fits may stop fitting when there is more room. */
		if (ask.gres[0].per_job || world->machine.network == BERTH_BLOCKS) {
			ask.request.tasks = ask.gres[0].per_task ? ask.request.min_nodes : 0;
			fix_size(&ask);
		}
		if (ask.gres[0].per_job)
			avoid_restricted_cores(world, &ask);
		if (world->machine.network == BERTH_BLOCKS)
			ask.request.flags |= flag_if(world, 3, BERTH_WHOLE_BLOCKS);

		bool fits = berth_decide(world->cluster, &ask.query, &decision) == BERTH_OK;
		struct fates fates = fates_before(world, world->offer_count);

		REQUIRE(fits || !fits_afresh(world, &fates, ask.query));
		if (!decision.victim_count)
			continue;
		fates = fates_after(world, &ask.query, &decision);
		check_signalled(world, &ask.query, &decision, signalled);
		check_rank(world, &ask.query, &fates);
		check_need(world, &ask, &fates, &decision.allocation);
	}
	world_destroy(world);
}
END_TEST

void add_tests(TCase *tcase)
{
	tcase_set_timeout(tcase, 60);
	tcase_add_loop_test(tcase, victims_are_few_and_low, 0, seeds(SEEDS));
}
