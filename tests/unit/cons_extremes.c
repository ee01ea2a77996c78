/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Any user can send any request: none may crash, stall or overbook. The loop index is the seed. */
#include "asking.h"
#include "vacancy.h"

#include <berth/explain.h>

#define SEEDS 100
#define STEPS 1000
#define RARELY 24

/* Now and then, a value at some edge in place of the sane one. */
static uint64_t twist(struct world *world, uint64_t sane)
{
	static const uint8_t powers[] = { 0, 1, 2, 8, 15, 16, 31, 32, 62, 63 };

	if (!one_in(world, RARELY))
		return sane;
	if (one_in(world, 4))
		return UINT64_MAX - below(world, 2);

	uint64_t power = UINT64_C(1) << powers[below(world, sizeof(powers))];

	return power + below(world, 3) - 1;
}

#define TWIST(field) ((field) = twist(world, field))

static void twist_demand(struct world *world, struct berth_demand *demand)
{
	TWIST(demand->memory);
	TWIST(demand->memory_per_cpu);
	TWIST(demand->min_cpus);
	TWIST(demand->partition_cpus);
	TWIST(demand->partition_socket_cpus);
	TWIST(demand->cpus_per_task);
	TWIST(demand->tasks_per_node);
	TWIST(demand->tasks_per_socket);
	TWIST(demand->tasks_per_core);
	TWIST(demand->threads_per_core);
	TWIST(demand->sockets);
	TWIST(demand->cores_per_socket);
	TWIST(demand->spare_cores);
	TWIST(demand->spare_threads);
	demand->flags ^= flag_if(world, 2, 1U << below(world, 10));
}

static void twist_request(struct world *world, struct ask *ask)
{
	struct berth_request *request = &ask->request;

	twist_demand(world, &request->demand);
	TWIST(request->tasks);
	TWIST(request->min_nodes);
	TWIST(request->wanted_nodes);
	TWIST(request->max_nodes);
	TWIST(request->plane);
	TWIST(request->segment);
	TWIST(request->max_switches);
	request->flags ^= flag_if(world, 2, 1U << below(world, 5));
	if (request->gres_count == 1 && one_in(world, 4))
		ask_gres(world, ask);
	for (uint32_t i = 0; i < request->gres_count; i++) {
		TWIST(ask->gres[i].per_job);
		TWIST(ask->gres[i].per_node);
		TWIST(ask->gres[i].per_socket);
		TWIST(ask->gres[i].per_task);
		TWIST(ask->gres[i].memory_each);
		TWIST(ask->gres[i].cpus_each);
		TWIST(ask->gres[i].tasks_each);
	}
}

/* A site's switches may overlap, leave nodes out, or have nothing above them. */
static void tangle_network(struct world *world)
{
	for (uint32_t i = 0; i < world->machine.unit_count; i++) {
		uint32_t node = below(world, world->machine.node_count);

		world->unit_nodes[i][node / 64] ^= (uint64_t)one_in(world, 3) << node % 64;
	}
	world->machine.unit_count -= below(world, world->machine.unit_count / 2 + 1);
	berth_cluster_destroy(world->cluster);
	world->cluster = berth_cluster_create(&world->machine);
}

static void check_share(const struct world *world, const struct evictions *evictions,
			const struct berth_query *query, const struct berth_share *share)
{
	const struct berth_node *node = world->nodes[share->node];
	struct vacancy vacancy = vacancy_of(world, evictions, query, share->node);

	/* A job that says how many cores to spare may have the node's own spare ones. */
	if (node->specialised)
		berth_bits_or(vacancy.cores, vacancy.cores, node->specialised, cores_of(node));
	REQUIRE(berth_bits_any(share->cores, cores_of(node)));
	REQUIRE(berth_bits_subset(share->cores, vacancy.cores, cores_of(node)));
	REQUIRE(share->cpus >= 1 && share->cpus <= cores_of(node) * node->threads);
	REQUIRE(share->memory <= vacancy.memory);
	for (uint32_t i = 0; share->slots && i < node->slot_count; i++) {
		uint32_t twin = node->slots[i].twin;

		REQUIRE(share->slots[i] <= vacancy.slots[i]);
		REQUIRE(twin == BERTH_NONE || !share->slots[i] || !share->slots[twin]);
	}
}

START_TEST(wild_requests_do_no_harm)
{
	struct world *world = world_create(_i, _i % 4);
	uint16_t tasks[2];

	if (one_in(world, 2))
		tangle_network(world);
	for (int step = 0; step < STEPS; step++) {
		struct berth_decision decision;
		struct ask ask;

		if (one_in(world, 4))
			random_event(world);
		if (one_in(world, 20))
			set_preemptees(world);
		ask_anything(world, &ask);
		twist_request(world, &ask);
		tasks[0] = twist(world, 1);
		tasks[1] = twist(world, 2);
		ask.request.required_tasks = one_in(world, 4) ? tasks : NULL;
		ask.query.question = below(world, 3);
		ask.query.may_evict = one_in(world, 3);
		ask.query.name_cores = ask.query.name_victims = true;
		berth_learn(world->cluster, &ask.request, ask.candidates);
		if (berth_decide(world->cluster, &ask.query, &decision) != BERTH_OK)
			continue;

		struct evictions evictions = evictions_after(world, &ask.query, &decision);
		uint32_t count = decision.allocation.count;

		REQUIRE(ask.query.question != BERTH_NOW ||
			berth_decision_is_sound(world->cluster, &ask.query, &decision));
		REQUIRE(count && count >= ask.request.min_nodes);
		REQUIRE(!ask.request.max_nodes || count <= ask.request.max_nodes);
		for (uint32_t i = 0; ask.query.question != BERTH_EVER && i < count; i++)
			check_share(world, &evictions, &ask.query, &decision.allocation.shares[i]);
	}
	world_destroy(world);
}
END_TEST

static bool take_first_nodes(void *world, const struct berth_selector_input *input,
			     uint64_t *chosen)
{
	uint32_t left = input->least;

	BERTH_FOR_EACH_BIT(node, input->nodes, ((struct world *)world)->machine.node_count) {
		if (left) {
			berth_bits_set(chosen, node);
			left--;
		}
	}
	return !left;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the type is the overlay's
static void withhold_nothing(void *context, uint32_t node, uint64_t *cores, uint64_t *slots)
{
	(void)context;
	(void)node;
	(void)cores;
	(void)slots;
}

static bool obstructs_if_on_node(void *context, const void *key, bool on_chosen_node)
{
	(void)context;
	(void)key;
	return on_chosen_node;
}

START_TEST(a_null_pointer_means_what_its_header_says)
{
	struct world *world = world_create(_i, _i % 2 ? BERTH_BLOCKS : BERTH_FLAT);
	struct berth_node_selector spelt = { take_first_nodes, obstructs_if_on_node, world };
	struct berth_node_selector terse = { take_first_nodes, NULL, world };

	for (int step = 0; step < STEPS / 10; step++) {
		struct berth_obstacle expected, found;
		struct berth_decision decision;
		struct ask ask;

		random_event(world);
		set_preemptees(world);
		ask_anything(world, &ask);
		berth_bits_set_range(ask.candidates, 0, world->machine.node_count);
		ask.query.overlay =
			(struct berth_overlay){ world->reserved_nodes, withhold_nothing, NULL };
		ask.query.question = below(world, 3);
		ask.query.may_evict = one_in(world, 2);
		ask.query.node_selector = one_in(world, 4) ? &spelt : NULL;

		struct berth_query nulls = ask.query;

		nulls.candidates = NULL;
		nulls.overlay.withhold = NULL;
		nulls.node_filter.binding = true;
		nulls.penalty_count = 1;
		nulls.penalties[0].weight = BERTH_WEIGHT_UNIT;
		nulls.node_selector = nulls.node_selector ? &terse : NULL;
		berth_learn(world->cluster, &ask.request, NULL);

		enum berth_status status = berth_decide(world->cluster, &ask.query, &decision);
		uint64_t digest = digest_of(world, &ask.query, &decision);

		REQUIRE(berth_decide(world->cluster, &nulls, &decision) == status);
		REQUIRE(digest_of(world, &nulls, &decision) == digest);
		if (nulls.question != BERTH_NOW)
			continue;
		REQUIRE(status || berth_decision_is_sound(world->cluster, &nulls, &decision));
		nulls.may_evict = ask.query.may_evict = false;
		status = berth_find_obstacle(world->cluster, &ask.query, &expected);
		REQUIRE(berth_find_obstacle(world->cluster, &nulls, &found) == status);
		REQUIRE(found.aspect == expected.aspect &&
			found.nodes_before == expected.nodes_before);
		ask.request.gres = NULL;
		REQUIRE(!ask.request.gres_count ||
			berth_decide(world->cluster, &nulls, &decision) == BERTH_NO_ROOM);
	}
	world_destroy(world);
}
END_TEST

START_TEST(a_share_without_cores_holds_only_memory)
{
	struct world *world = world_create(_i, BERTH_FLAT);

	for (uint32_t node = 0; node < world->machine.node_count; node++) {
		struct berth_allocation held = { 1, &(struct berth_share){ .node = node,
									   .memory = 1 } };

		if (!world->nodes[node])
			continue;
		REQUIRE(berth_cluster_add(world->cluster, &(struct berth_job){ .key = world },
					  &held));
		REQUIRE(berth_cluster_holds_just(world->cluster, world, &held));
		REQUIRE(berth_cluster_usage(world->cluster, node).cores == 0);
		REQUIRE(berth_cluster_usage(world->cluster, node).memory == 1);
	}
	world_destroy(world);
}
END_TEST

void add_tests(TCase *tcase)
{
	tcase_set_timeout(tcase, 60);
	tcase_add_loop_test(tcase, wild_requests_do_no_harm, 0, seeds(SEEDS));
	tcase_add_loop_test(tcase, a_null_pointer_means_what_its_header_says, 0, seeds(SEEDS));
	tcase_add_loop_test(tcase, a_share_without_cores_holds_only_memory, 0, seeds(SEEDS / 10));
}
