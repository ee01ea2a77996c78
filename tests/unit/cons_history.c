/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A cluster's answers depend on its jobs, not on its past. The loop index is the seed. */
#include "asking.h"

#define SEEDS 60
#define STEPS 300
#define REPEATED 6

static void expect_same(const struct world *world, const struct berth_query *query,
			const struct berth_decision *a, const struct berth_decision *b)
{
	REQUIRE(start_of(query, a) == start_of(query, b));
	/* Nodes that are equally good, and come free together, are taken in their jobs' order. */
	if (query->question == BERTH_WHEN && !world->distinct_ends)
		return;
	REQUIRE(a->victim_count == b->victim_count);
	for (uint32_t i = 0; i < a->victim_count; i++)
		REQUIRE(a->victims[i].key == b->victims[i].key);
	REQUIRE(a->allocation.count == b->allocation.count);
	for (uint32_t i = 0; i < a->allocation.count; i++) {
		const struct berth_share *x = &a->allocation.shares[i];
		const struct berth_share *y = &b->allocation.shares[i];
		const struct berth_node *node = world->nodes[x->node];

		REQUIRE(x->node == y->node);
		if (query->question == BERTH_EVER)
			continue;
		REQUIRE(x->tasks == y->tasks && x->cpus == y->cpus && x->memory == y->memory);
		REQUIRE(berth_bits_equal(x->cores, y->cores, cores_of(node)));
		for (uint32_t slot = 0; query->request->gres_count && slot < node->slot_count;
		     slot++)
			REQUIRE(x->slots[slot] == y->slots[slot]);
	}
}

static void compare_with_fresh(struct world *world, struct berth_query query)
{
	struct berth_cluster *fresh = rebuild(world, &as_now);
	struct berth_decision old;
	struct berth_decision new;

	query.question = below(world, 3);
	query.from = one_in(world, 3) ? (int64_t)below(world, LAST_END) : BERTH_AT_ONCE;
	query.until = one_in(world, 3) ? (int64_t)below(world, LAST_END) : INT64_MAX;
	query.may_evict = one_in(world, 3);
	query.name_cores = query.question == BERTH_WHEN;
	query.name_victims = true;
	REQUIRE(berth_set_preemptees(fresh, world->preemptees, world->preemptee_count));
	REQUIRE(berth_decide(world->cluster, &query, &old) == berth_decide(fresh, &query, &new));
	expect_same(world, &query, &old, &new);

	uint32_t node = below(world, world->machine.node_count);

	if (world->nodes[node]) {
		struct berth_usage a = berth_cluster_usage(world->cluster, node);
		struct berth_usage b = berth_cluster_usage(fresh, node);

		REQUIRE(a.cores == b.cores && a.jobs == b.jobs && a.memory == b.memory);
	}
	berth_cluster_destroy(fresh);
}

static void live(int seed, int steps, int stirs)
{
	struct world *world = world_create(seed, seed % 2 ? BERTH_FLAT : seed / 2 % 4);
	struct ask asks[REPEATED];

	world->distinct_ends = one_in(world, 2);
	/* Only a request that comes again can be given a stale answer. */
	for (int i = 0; i < REPEATED; i++)
		ask_anything(world, &asks[i]);
	for (int step = 0; step < steps; step++) {
		struct ask *ask = &asks[below(world, REPEATED)];

		for (uint32_t i = below(world, stirs + 1); i; i--)
			random_event(world);
		if (one_in(world, 10))
			set_preemptees(world);
		if (one_in(world, 10))
			ask_anything(world, ask);
		compare_with_fresh(world, ask->query);
	}
	world_destroy(world);
}

START_TEST(history_leaves_no_trace)
{
	live(_i, STEPS, 2);
}
END_TEST

/* Long enough for the caches to overflow, and the end queue to fill with gaps. */
START_TEST(a_long_history_leaves_no_trace)
{
	live(_i, STEPS, 400);
}
END_TEST

START_TEST(a_repeated_query_is_refused_only_if_it_would_be_in_full)
{
	struct world *world = world_create(_i, _i % 2 ? BERTH_FLAT : _i / 2 % 4);
	uint32_t refusals = 0;
	struct ask ask;

	for (int step = 0; step < 10 * STEPS; step++) {
		random_event(world);
		if (one_in(world, 10))
			set_preemptees(world);
		ask_anything(world, &ask);
		ask.query.question = one_in(world, 10) ? BERTH_NOW : BERTH_WHEN;
		ask.query.may_evict = one_in(world, 5);
		says_yes(world->cluster, &ask.query);
		/* Room that comes between the two must not be missed. */
		if (one_in(world, 5))
			stop(world, &world->jobs[below(world, MAX_JOBS)]);
		ask.query.question = BERTH_WHEN;
		ask.query.from = one_in(world, 3) ? BERTH_AT_ONCE : (int64_t)below(world, LAST_END);
		ask.query.until =
			one_in(world, 3) ? BERTH_AT_ONCE : (int64_t)below(world, LAST_END);
		for (uint32_t node = 0; node < world->machine.node_count; node++)
			if (one_in(world, 3))
				ask.candidates[node / 64] ^= UINT64_C(1) << node % 64;
		if (berth_still_no_room(world->cluster, ask.candidates,
					ask.query.from > ask.query.until ? ask.query.from
									 : ask.query.until)) {
			REQUIRE(!says_yes(world->cluster, &ask.query));
			refusals++;
		}
	}
	REQUIRE(refusals > 0);
	world_destroy(world);
}
END_TEST

void add_tests(TCase *tcase)
{
	tcase_set_timeout(tcase, 60);
	tcase_add_loop_test(tcase, history_leaves_no_trace, 0, seeds(SEEDS));
	tcase_add_loop_test(tcase, a_long_history_leaves_no_trace, 0, seeds(SEEDS / 10));
	tcase_add_loop_test(tcase, a_repeated_query_is_refused_only_if_it_would_be_in_full, 0,
			    seeds(SEEDS / 3));
}
