/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The reason given for a choice of nodes must be true of that choice. */
#include "asking.h"

#include "cons/reason.h"

#define SEEDS 60
#define STEPS 150

static bool describe_listed(void *nodes, uint32_t index, struct berth_node *node)
{
	*node = ((const struct berth_node *)nodes)[index];
	return true;
}

static const struct {
	uint16_t cores[2];
	uint32_t weights[2], tasks, flags;
	uint64_t penalised;
	enum berth_rule rule;
	uint32_t runner_up;
} pairs[] = {
	{ { 4, 4 }, { 2, 1 }, 1, 0, 0, BERTH_RULE_WEIGHT, 0 },
	{ { 4, 4 }, { 1, 2 }, 1, 0, 0x1, BERTH_RULE_PENALTY, 0 },
	{ { 4, 4 }, { 1, 1 }, 1, 0, 0, BERTH_RULE_TIE, 1 },
	{ { 4, 4 }, { 1, 1 }, 1, BERTH_LAST_NODES_FIRST, 0, BERTH_RULE_LAST_NODES, 0 },
	{ { 2, 8 }, { 1, 1 }, 8, 0, 0, BERTH_RULE_LARGER_PART, 0 },
	{ { 4, 4 }, { 1, 1 }, 8, 0, 0, BERTH_RULE_ONLY_ROOM, BERTH_NONE },
};

START_TEST(two_nodes)
{
	struct berth_node nodes[2];

	for (int i = 0; i < 2; i++)
		nodes[i] = (struct berth_node){ .memory = 1000,
						.weight = pairs[_i].weights[i],
						.sockets = 1,
						.cores_per_socket = pairs[_i].cores[i],
						.threads = 1 };

	struct berth_cluster *cluster = berth_cluster_create(&(struct berth_machine){
		.node_count = 2, .describe = describe_listed, .context = nodes });
	struct berth_request request = { .demand = { .cpus_per_task = 1, .grain = BERTH_BY_CORE },
					 .partition = { .id = 1, .depth = 1 },
					 .tasks = pairs[_i].tasks,
					 .flags = pairs[_i].flags };
	struct berth_query query = { .request = &request,
				     .candidates = &(uint64_t){ 0x3 },
				     .penalty_count = 1,
				     .penalties = { { &pairs[_i].penalised, UINT64_C(1) << 40 } } };
	struct berth_decision decision;

	ck_assert_int_eq(berth_decide(cluster, &query, &decision), BERTH_OK);

	struct berth_reason reason = berth_decision_reason(cluster, &query, &decision);

	ck_assert_int_eq(reason.rule, pairs[_i].rule);
	ck_assert_uint_eq(reason.runner_up.node, pairs[_i].runner_up);
	berth_cluster_destroy(cluster);
}
END_TEST

static void check_reason(const struct world *world, const struct berth_query *query,
			 const struct berth_decision *decision)
{
	struct berth_reason reason = berth_decision_reason(world->cluster, query, decision);
	const uint64_t *required = query->request->required;
	uint64_t chosen[NODE_WORDS] = { 0 };
	bool all_named = true;

	for (uint32_t i = 0; i < decision->allocation.count; i++) {
		uint32_t node = decision->allocation.shares[i].node;

		berth_bits_set(chosen, node);
		all_named &= required && berth_bits_test(required, node);
	}
	REQUIRE((reason.rule == BERTH_RULE_VICTIMS) == (decision->victim_count > 0));
	REQUIRE(decision->victim_count || (reason.rule == BERTH_RULE_NAMED) == all_named);
	if (reason.runner_up.node == BERTH_NONE) {
		REQUIRE(all_named || decision->victim_count || reason.rule == BERTH_RULE_ONLY_ROOM);
		return;
	}
	REQUIRE(berth_bits_test(chosen, reason.chosen.node));
	REQUIRE(!berth_bits_test(chosen, reason.runner_up.node));
	REQUIRE(berth_bits_test(query->candidates, reason.runner_up.node));
	REQUIRE(reason.chosen.weight == world->weights[reason.chosen.node]);
	REQUIRE(reason.runner_up.weight == world->weights[reason.runner_up.node]);
	REQUIRE(reason.rule != BERTH_RULE_WEIGHT || reason.chosen.weight < reason.runner_up.weight);
}

START_TEST(reasons_agree_with_decisions)
{
	static const enum berth_network networks[] = { BERTH_FLAT, BERTH_TREE, BERTH_BLOCKS };
	struct world *world = world_create(_i, networks[_i % 3]);

	for (int step = 0; step < STEPS; step++) {
		struct berth_decision decision;
		struct ask ask;

		random_event(world);
		set_preemptees(world);
		ask_anything(world, &ask);
		ask.query.may_evict = one_in(world, 2);
		/* The plugin too takes a second opinion first. */
		if (berth_decide(world->cluster, &ask.query, &decision) == BERTH_OK &&
		    berth_decision_is_sound(world->cluster, &ask.query, &decision))
			check_reason(world, &ask.query, &decision);
	}
	world_destroy(world);
}
END_TEST

void add_tests(TCase *tcase)
{
	tcase_set_timeout(tcase, 60);
	tcase_add_loop_test(tcase, two_nodes, 0, sizeof(pairs) / sizeof(*pairs));
	tcase_add_loop_test(tcase, reasons_agree_with_decisions, 0, seeds(SEEDS));
}
