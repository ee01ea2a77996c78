/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Victims suffice, are all needed, and come from the lowest ranks. The loop index is the seed. */
#include "asking.h"

#define SEEDS 100
#define STEPS 100

/* With all preemptees gone that come before the place `end`. */
static struct evictions fates_before(const struct world *world, uint32_t end)
{
	struct evictions evictions = { 0 };

	for (uint32_t i = 0; i < end; i++)
		evictions.of[index_of(world, world->preemptees[i].key)] =
			world->preemptees[i].eviction;
	return evictions;
}

static void check_rank(const struct world *world, const struct berth_query *query,
		       const struct evictions *evictions)
{
	uint32_t place = world->preemptee_count - 1;

	while (!evictions->of[index_of(world, world->preemptees[place].key)])
		place--;
	while (place && !world->preemptees[place].next_rank)
		place--;

	struct evictions lower = fates_before(world, place);

	REQUIRE(!fits_afresh(world, &lower, *query));
}

static void check_need(const struct world *world, struct ask *ask,
		       const struct evictions *evictions, const struct berth_allocation *allocation)
{
	memset(ask->required, 0, sizeof(ask->required));
	for (uint32_t i = 0; i < allocation->count; i++)
		berth_bits_set(ask->required, allocation->shares[i].node);
	ask->request.required = ask->query.candidates = ask->required;
	REQUIRE(fits_afresh(world, evictions, ask->query));
	for (uint32_t first = 0, end; first < world->preemptee_count; first = end) {
		struct evictions fewer = *evictions;

		end = first;
		do
			fewer.of[index_of(world, world->preemptees[end].key)] = BERTH_KEEP;
		while (++end < world->preemptee_count && world->preemptees[end].attached);
		for (uint32_t i = first; i < end; i++)
			REQUIRE(!evictions->of[index_of(world, world->preemptees[i].key)] ==
				!evictions->of[index_of(world, world->preemptees[first].key)]);
		if (evictions->of[index_of(world, world->preemptees[first].key)])
			REQUIRE(!fits_afresh(world, &fewer, ask->query));
	}
}

/* Has the first preemptees be in their grace time, as a rank of their own; returns how many. */
static uint32_t signal_some(struct world *world)
{
	uint32_t most = below(world, 4);
	uint32_t count = 0;

	for (; count < world->preemptee_count && world->preemptees[count].eviction == BERTH_KILL &&
	       (count < most || world->preemptees[count].attached);
	     count++) {
		world->preemptees[count].signalled = true;
		world->preemptees[count].next_rank = false;
	}
	if (count < world->preemptee_count)
		world->preemptees[count].next_rank = true;
	REQUIRE(berth_set_preemptees(world->cluster, world->preemptees, world->preemptee_count));
	return count;
}

/* If the signalled jobs make room enough, the others are left alone. */
static void check_signalled(const struct world *world, const struct berth_query *query,
			    const struct berth_decision *decision, uint32_t signalled)
{
	struct evictions evictions = fates_before(world, signalled);

	if (signalled && fits_afresh(world, &evictions, *query))
		for (uint32_t i = 0; i < decision->victim_count; i++)
			REQUIRE(decision->victims[i].signalled);
}

START_TEST(victims_are_few_and_low)
{
	struct world *world = world_create(_i, _i % 2 ? BERTH_FLAT : _i / 2 % 4);
	struct berth_decision decision;
	struct ask ask;

	for (int step = 0; step < STEPS; step++) {
		random_event(world);
		random_event(world);
		set_preemptees(world);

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
		struct evictions evictions = fates_before(world, world->preemptee_count);

		REQUIRE(fits || !fits_afresh(world, &evictions, ask.query));
		if (!decision.victim_count)
			continue;
		evictions = evictions_after(world, &ask.query, &decision);
		check_signalled(world, &ask.query, &decision, signalled);
		check_rank(world, &ask.query, &evictions);
		check_need(world, &ask, &evictions, &decision.allocation);
	}
	world_destroy(world);
}
END_TEST

void add_tests(TCase *tcase)
{
	tcase_set_timeout(tcase, 60);
	tcase_add_loop_test(tcase, victims_are_few_and_low, 0, seeds(SEEDS));
}
