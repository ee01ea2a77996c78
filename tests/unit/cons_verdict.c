/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether and when a job fits, against a slow search. The loop index is the seed. */
#include "asking.h"
#include "vacancy.h"

#define SEEDS 100
#define STEPS 200
#define MOST_TASKS 256
#define MOST_NODES 48

struct site {
	const struct berth_request *request;
	const struct berth_node *node;
	struct vacancy vacancy;
};

static uint32_t least(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

/* The tasks that some free cores on each socket have CPUs and memory for. */
static uint32_t tasks_on(const struct site *site, uint32_t cores)
{
	const struct berth_demand *demand = &site->request->demand;
	uint32_t threads = threads_for(demand, site->node);
	uint32_t grain = demand->grain == BERTH_BY_CPU ? 1 : threads;
	uint32_t cpus = cores * threads;

	if (demand->grain == BERTH_BY_SOCKET)
		grain *= site->node->cores_per_socket;
	if (demand->memory_per_cpu)
		cpus = least(cpus, site->vacancy.memory / demand->memory_per_cpu / grain * grain);
	return cpus / demand->cpus_per_task;
}

static uint32_t tasks_on_whole(const struct site *site)
{
	const struct berth_demand *demand = &site->request->demand;
	const struct berth_node *node = site->node;
	uint32_t cores = berth_bits_count(site->vacancy.cores, cores_of(node));
	uint32_t spare =
		node->specialised ? berth_bits_count(node->specialised, cores_of(node)) : 0;
	uint32_t tasks = cores * threads_for(demand, node) / demand->cpus_per_task;

	if (cores + spare < cores_of(node) || site->vacancy.gres_used ||
	    demand->memory_per_cpu * tasks * demand->cpus_per_task > site->vacancy.memory)
		return 0;
	return tasks;
}

static uint32_t most_tasks(const struct site *site)
{
	const struct berth_demand *demand = &site->request->demand;
	const struct berth_node *node = site->node;
	uint64_t open[CORE_WORDS];
	uint32_t cores = 0;

	if (site->vacancy.barred || demand->memory > site->vacancy.memory ||
	    (demand->flags & BERTH_ALL_MEMORY && site->vacancy.memory < node->memory))
		return 0;
	if (demand->flags & BERTH_WHOLE_NODE)
		return tasks_on_whole(site);
	berth_bits_copy(open, site->vacancy.cores, cores_of(node));
	if (node->restricted)
		berth_bits_and_not(open, open, node->restricted, cores_of(node));
	for (uint32_t s = 0; s < node->sockets; s++)
		if (demand->grain != BERTH_BY_SOCKET ||
		    on_socket(node, open, s) == node->cores_per_socket)
			cores += on_socket(node, open, s);
	return tasks_on(site, cores);
}

static uint32_t most_gres(const struct site *site)
{
	const struct berth_gres *gres = site->request->gres;
	uint32_t count = 0;

	for (uint32_t i = 0; site->request->gres_count && i < site->node->slot_count; i++) {
		uint32_t spare = serves(&site->node->slots[i], gres) ? site->vacancy.slots[i] : 0;

		if (gres->name != SHARD)
			count += spare;
		else if (spare > count)
			count = spare;
	}
	return count;
}

/* The tasks that a node can hold, 0 if it is of no use, and the GRES that it has to give. */
static uint32_t capacity(const struct world *world, const struct berth_query *query, uint32_t index,
			 uint32_t *count)
{
	const struct berth_request *request = query->request;
	const struct berth_gres *gres = request->gres;

	if (!world->nodes[index] || !berth_bits_test(query->candidates, index))
		return 0;

	struct site site = { request, world->nodes[index],
			     vacancy_of(world, &as_now, query, index) };
	uint32_t tasks = most_tasks(&site);
	uint32_t per_node = request->demand.tasks_per_node;

	*count = most_gres(&site);
	if (request->gres_count && (!*count || *count < gres->per_node))
		return 0;
	if (gres->per_task)
		tasks = least(tasks, *count / gres->per_task);
	return tasks < per_node ? 0 : (per_node ? per_node : tasks);
}

/* best[n][t] is 1 + the most GRES on any n nodes that hold t of the tasks; 0 if none do. */
static bool fits_by_search(const struct world *world, const struct berth_query *query)
{
	static uint32_t best[MOST_NODES + 1][MOST_TASKS];
	const struct berth_request *request = query->request;
	uint32_t goal = request->tasks;
	uint32_t most = request->max_nodes ? request->max_nodes : MOST_NODES;

	if (goal && !request->demand.tasks_per_node)
		most = least(most, goal);
	most = least(most, world->machine.node_count);
	memset(best, 0, (most + 1) * sizeof(*best));
	best[0][0] = 1;
	for (uint32_t node = 0; node < world->machine.node_count; node++) {
		bool required = request->required && berth_bits_test(request->required, node);
		uint32_t count = 0;
		uint32_t tasks = capacity(world, query, node, &count);

		for (uint32_t n = most + 1; n--;) {
			for (uint32_t t = 0; t <= goal; t++) {
				uint32_t sum = least(t + tasks, goal);

				if (tasks && n < most && best[n][t] &&
				    best[n + 1][sum] < best[n][t] + count)
					best[n + 1][sum] = best[n][t] + count;
				if (required)
					best[n][t] = 0;
			}
		}
	}
	for (uint32_t n = request->min_nodes; n <= most; n++)
		if (best[n][goal] > request->gres->per_job)
			return true;
	return false;
}

/* Takes out what the slow search does not know, and the one case that is a knapsack problem. */
static void ask_decidably(struct world *world, struct ask *ask)
{
	ask_plainly(world, ask);
	ask->request.demand.flags &= ~BERTH_ENFORCE_BINDING;
	if (ask->gres[0].per_job)
		ask->request.tasks = 0;
	if (ask->request.gres_count)
		avoid_restricted_cores(world, ask);
}

static enum berth_network any_but_blocks(int seed)
{
	return seed % 2 ? BERTH_FLAT : seed / 2 % BERTH_BLOCKS;
}

START_TEST(now_is_exact)
{
	struct world *world = world_create(_i, any_but_blocks(_i));
	struct ask ask;

	for (int step = 0; step < STEPS; step++) {
		random_event(world);
		ask_decidably(world, &ask);
		if (ask.request.max_nodes || world->machine.node_count <= MOST_NODES)
			REQUIRE(says_yes(world->cluster, &ask.query) ==
				fits_by_search(world, &ask.query));
	}
	world_destroy(world);
}
END_TEST

START_TEST(when_is_the_first_end_that_makes_room)
{
	struct world *world = world_create(_i, _i % 2 ? BERTH_FLAT : _i / 2 % 4);
	struct berth_decision decision;
	struct ask ask;

	for (int step = 0; step < STEPS / 2; step++) {
		random_event(world);
		random_event(world);
		ask_decidably(world, &ask);
		if (world->machine.network == BERTH_BLOCKS) {
			fix_size(&ask);
			ask.request.flags |= flag_if(world, 3, BERTH_WHOLE_BLOCKS);
		}
		ask.query.question = BERTH_WHEN;
		ask.query.from = one_in(world, 3) ? (int64_t)below(world, 9) : BERTH_AT_ONCE;
		ask.query.until = 9 + below(world, 2 * LAST_END);

		bool fits = berth_decide(world->cluster, &ask.query, &decision) == BERTH_OK;
		int64_t time = fits ? start_of(&ask.query, &decision) : ask.query.until;
		struct evictions evictions = evictions_at(world, time);

		REQUIRE(ask.query.from <= time && time <= ask.query.until);
		REQUIRE(fits_afresh(world, &evictions, ask.query) == fits);
		if (fits && time > ask.query.from) {
			evictions = evictions_at(world, time - 1);
			REQUIRE(!fits_afresh(world, &evictions, ask.query));
		}
	}
	world_destroy(world);
}
END_TEST

START_TEST(ever_is_now_on_an_empty_cluster)
{
	struct world *world = world_create(_i, _i % 2 ? BERTH_FLAT : _i / 2 % 4);
	struct berth_cluster *empty = berth_cluster_create(&world->machine);
	struct ask ask;

	for (int step = 0; step < STEPS; step++) {
		random_event(world);
		ask_anything(world, &ask);
		ask.request.max_switches = 0;
		ask.query.question = BERTH_EVER;

		bool ever = says_yes(world->cluster, &ask.query);

		ask.query.any_nodes = true;
		REQUIRE(says_yes(world->cluster, &ask.query) == ever);

		ask.query.question = BERTH_NOW;
		ask.query.overlay.nodes = NULL;
		REQUIRE(says_yes(empty, &ask.query) == ever);
	}
	berth_cluster_destroy(empty);
	world_destroy(world);
}
END_TEST

START_TEST(a_list_of_sizes_gives_the_largest_that_fits)
{
	struct world *world = world_create(_i, _i % 2 ? BERTH_FLAT : _i / 2 % 4);
	struct berth_decision decision;
	struct ask ask;

	for (int step = 0; step < STEPS; step++) {
		random_event(world);
		ask_decidably(world, &ask);
		if (ask.gres[0].per_job || ask.request.demand.sharing)
			continue;
		ask.request.flags |= flag_if(world, 3, BERTH_CONTIGUOUS);
		ask.request.max_switches = maybe(world, 3, 2);

		struct berth_request listed = ask.request;
		uint32_t largest = 0;

		for (uint32_t i = 0; i < 12; i++, ask.request.min_nodes++) {
			if (one_in(world, 3) ||
			    (listed.tasks && ask.request.min_nodes > listed.tasks))
				continue;
			berth_bits_set(ask.sizes, ask.request.min_nodes);
			fix_size(&ask);
			largest = says_yes(world->cluster, &ask.query) ? ask.request.min_nodes
								       : largest;
		}
		listed.sizes = ask.sizes;
		listed.max_nodes = listed.wanted_nodes = listed.size_limit = ask.request.min_nodes;
		ask.query.request = &listed;
		berth_decide(world->cluster, &ask.query, &decision);
		REQUIRE(decision.allocation.count == largest);
	}
	world_destroy(world);
}
END_TEST

/* Each node of these jobs does the same part, so that any which have room will do. */
static bool start_even_job(struct world *world, struct ask *ask, uint64_t *usable, uint64_t *chosen)
{
	struct berth_decision decision;
	uint32_t count;

	random_event(world);
	ask_decidably(world, ask);
	ask->request.required = NULL;
	ask->request.tasks = 0;
	fix_size(ask);
	ask->request.demand.sharing = BERTH_OWN_CORES;
	if (ask->gres[0].per_job || ask->gres[0].per_task ||
	    berth_decide(world->cluster, &ask->query, &decision) != BERTH_OK)
		return false;
	for (uint32_t i = 0; i < decision.allocation.count; i++)
		berth_bits_set(chosen, decision.allocation.shares[i].node);
	for (uint32_t node = 0; node < world->machine.node_count; node++)
		if (capacity(world, &ask->query, node, &count))
			berth_bits_set(usable, node);
	return true;
}

START_TEST(lighter_nodes_go_first)
{
	struct world *world = world_create(_i, any_but_blocks(_i));
	struct ask ask;

	for (int step = 0; step < STEPS; step++) {
		uint64_t usable[NODE_WORDS] = { 0 };
		uint64_t chosen[NODE_WORDS] = { 0 };

		if (!start_even_job(world, &ask, usable, chosen))
			continue;
		berth_bits_and_not(usable, usable, chosen, MAX_NODES);
		BERTH_FOR_EACH_BIT(node, chosen, MAX_NODES)
			BERTH_FOR_EACH_BIT(other, usable, MAX_NODES)
				REQUIRE(world->weights[node] <= world->weights[other]);
	}
	world_destroy(world);
}
END_TEST

/* The fewest leaves under one unit that have `count` of the nodes; 0 if they have too few. */
static uint32_t fewest_leaves(const struct world *world, const uint64_t *unit,
			      const uint64_t *nodes, uint32_t count)
{
	uint32_t sizes[MAX_NODES] = { 0 };
	uint32_t leaves = 0;

	BERTH_FOR_EACH_BIT(node, nodes, MAX_NODES)
		sizes[world->leaves[node]] += berth_bits_test(unit, node);
	for (uint32_t size = world->units[0].size; size; size--) {
		for (uint32_t leaf = 0; leaf < MAX_NODES && count; leaf++) {
			leaves += sizes[leaf] == size;
			count -= sizes[leaf] == size ? least(size, count) : 0;
		}
	}
	return count ? 0 : leaves;
}

START_TEST(a_job_spans_the_lowest_switch_and_fewest_leaves)
{
	struct world *world = world_create(_i, BERTH_TREE);
	struct ask ask;

	berth_cluster_destroy(world->cluster);
	memset(world->weights, 0, sizeof(world->weights));
	world->cluster = berth_cluster_create(&world->machine);
	for (int step = 0; step < STEPS; step++) {
		uint64_t usable[NODE_WORDS] = { 0 };
		uint64_t chosen[NODE_WORDS] = { 0 };
		const struct berth_unit *top = world->units;

		if (!start_even_job(world, &ask, usable, chosen))
			continue;
		while (!berth_bits_subset(chosen, top->nodes, MAX_NODES))
			top++;

		uint32_t count = ask.request.min_nodes;
		uint32_t used = fewest_leaves(world, top->nodes, chosen, count);

		for (uint32_t i = 0; i < world->machine.unit_count; i++) {
			const struct berth_unit *unit = &world->units[i];
			uint32_t fewest = fewest_leaves(world, unit->nodes, usable, count);

			REQUIRE(!fewest || unit->level > top->level ||
				(unit->level == top->level && fewest >= used));
		}
	}
	world_destroy(world);
}
END_TEST

void add_tests(TCase *tcase)
{
	tcase_set_timeout(tcase, 60);
	tcase_add_loop_test(tcase, now_is_exact, 0, seeds(SEEDS));
	tcase_add_loop_test(tcase, when_is_the_first_end_that_makes_room, 0, seeds(SEEDS));
	tcase_add_loop_test(tcase, ever_is_now_on_an_empty_cluster, 0, seeds(SEEDS));
	tcase_add_loop_test(tcase, a_list_of_sizes_gives_the_largest_that_fits, 0,
			    seeds(SEEDS / 2));
	tcase_add_loop_test(tcase, lighter_nodes_go_first, 0, seeds(SEEDS / 2));
	tcase_add_loop_test(tcase, a_job_spans_the_lowest_switch_and_fewest_leaves, 0,
			    seeds(SEEDS / 2));
}
