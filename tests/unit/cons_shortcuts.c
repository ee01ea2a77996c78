/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Shortcuts that only larger clusters take, against plain counting. The loop index is the seed. */
#include "world.h"

#include "cons/select/topology.h"

#define SEEDS 60
#define STEPS 100
#define NODES 600
#define CORES 16
#define LEVELS 8
#define ENDS 200

struct site {
	uint64_t seed;
	struct berth_cluster *cluster;
	uint32_t leaf, classes;
	uint32_t weights[NODES], used[NODES], ends[NODES];
	uint64_t all[BERTH_WORDS(NODES)];
	uint64_t unit_nodes[2 * NODES][BERTH_WORDS(NODES)];
	struct berth_unit units[2 * NODES];
	struct berth_request request;
	struct berth_decision decision;
};

static uint32_t roll(struct site *site, uint32_t n)
{
	return random_below(&site->seed, n);
}

static bool describe_site(void *context, uint32_t index, struct berth_node *node)
{
	const struct site *site = context;

	*node = (struct berth_node){ .memory = 64000 << index % site->classes,
				     .weight = site->weights[index],
				     .boards = 1,
				     .sockets = 1,
				     .cores_per_socket = CORES,
				     .threads = 1 };
	return true;
}

/* Gives a node one job, of a random size; one node in ten stays empty. */
static void reoccupy(struct site *site, uint32_t node)
{
	uint32_t used = site->used[node] = roll(site, 10) ? 1 + roll(site, CORES) : 0;
	uint64_t cores = (UINT64_C(1) << used) - 1;
	struct berth_share share = { .node = node, .memory = roll(site, 1000), .cores = &cores };
	struct berth_job job = { .key = &site->used[node],
				 .end = site->ends[node] = 1 + roll(site, ENDS),
				 .partition = { 1, 0, 1, 0 } };

	berth_cluster_remove(site->cluster, job.key);
	REQUIRE(!used ||
		berth_cluster_add(site->cluster, &job, &(struct berth_allocation){ 1, &share }));
}

static struct site *make_site(uint64_t seed, enum berth_network network)
{
	struct site *site = calloc(1, sizeof(*site));
	struct berth_machine machine = { NODES, describe_site, site, network, 0, NULL };

	if (!site)
		abort();
	site->seed = seed;
	site->classes = 1 + roll(site, 3);
	site->leaf = 5 + roll(site, 20);
	for (uint32_t node = 0, weights = 1 + roll(site, 3); node < NODES; node++)
		site->weights[node] =
			seed % 2 ? roll(site, weights) : (NODES - 1 - node) * weights / NODES;
	for (uint32_t level = 0; network != BERTH_FLAT && level < LEVELS; level++) {
		for (uint32_t size = site->leaf << level, first = 0; first < NODES; first += size) {
			uint64_t *nodes = site->unit_nodes[machine.unit_count];

			berth_bits_set_range(nodes, first,
					     first + size < NODES ? first + size : NODES);
			site->units[machine.unit_count++] =
				(struct berth_unit){ nodes, level, size };
		}
	}
	machine.units = site->units;
	site->cluster = berth_cluster_create(&machine);
	REQUIRE(site->cluster);
	berth_bits_set_range(site->all, 0, NODES);
	for (uint32_t node = 0; node < NODES; node++)
		reoccupy(site, node);
	return site;
}

static void close_site(struct site *site)
{
	berth_cluster_destroy(site->cluster);
	free(site);
}

static void ask_for(struct site *site, uint32_t nodes, uint32_t cpus)
{
	site->request = (struct berth_request){
		.demand = { .cpus_per_task = cpus, .grain = BERTH_BY_CORE },
		.partition = { 1, 0, 1, 0 },
		.min_nodes = nodes,
		.wanted_nodes = nodes,
		.max_nodes = nodes,
	};
}

/* How many nodes the request gets; 0 for a refusal. */
static uint32_t granted(struct site *site)
{
	struct berth_query query = { .request = &site->request, .candidates = site->all };

	if (berth_decide(site->cluster, &query, &site->decision) != BERTH_OK)
		return 0;
	REQUIRE(berth_decision_is_sound(site->cluster, &query, &site->decision));
	return site->decision.allocation.count;
}

static bool has_room(const struct site *site, uint32_t node)
{
	return site->used[node] + site->request.demand.cpus_per_task <= CORES;
}

START_TEST(a_sample_keeps_to_the_lightest_nodes)
{
	struct site *site = make_site(_i, BERTH_FLAT);

	for (int step = 0; step < STEPS; step++) {
		uint32_t nodes = 1 + roll(site, step % 4 ? 3 : NODES / 2);
		uint32_t by_weight[3] = { 0 }, got[3] = { 0 };
		uint32_t left = nodes;

		reoccupy(site, roll(site, NODES));
		ask_for(site, nodes, 1 + roll(site, CORES));
		/* Where a node holds one task, a count of tasks comes to the same. */
		if (site->request.demand.cpus_per_task > CORES / 2 && roll(site, 2)) {
			site->request.tasks = nodes;
			site->request.min_nodes = site->request.wanted_nodes = 1;
		}
		for (uint32_t weight = 0; weight < 3; weight++)
			for (uint32_t node = 0; node < NODES && left; node++)
				if (site->weights[node] == weight && has_room(site, node))
					by_weight[weight]++, left--;
		REQUIRE(granted(site) == (left ? 0 : nodes));
		for (uint32_t i = 0; i < site->decision.allocation.count; i++)
			got[site->weights[site->decision.allocation.shares[i].node]]++;
		REQUIRE(left || !memcmp(got, by_weight, sizeof(got)));
	}
	close_site(site);
}
END_TEST

START_TEST(segments_fit_if_the_leaves_hold_them)
{
	struct site *site = make_site(_i, BERTH_BLOCKS);

	for (int step = 0; step < STEPS; step++) {
		uint32_t size = 1 + roll(site, site->leaf);
		bool spread = step % 3 == 0;
		uint32_t open[NODES] = { 0 }, got[NODES] = { 0 };
		uint32_t room = 0;

		reoccupy(site, roll(site, NODES));
		ask_for(site, 0, 1 + roll(site, CORES / 2));
		for (uint32_t node = 0; node < NODES; node++)
			open[node / site->leaf] += has_room(site, node);
		for (uint32_t leaf = 0; leaf < NODES; leaf++)
			room += spread ? open[leaf] >= size : open[leaf] / size;

		uint32_t count = 1 + (step % 2 ? roll(site, room + 1) : room - (room && step % 4));

		ask_for(site, count * size, site->request.demand.cpus_per_task);
		site->request.segment = size;
		site->request.flags = spread ? BERTH_SPREAD_SEGMENTS : 0;
		REQUIRE(granted(site) == (count <= room ? count * size : 0));
		for (uint32_t i = 0; i < site->decision.allocation.count; i++)
			got[site->decision.allocation.shares[i].node / site->leaf]++;
		for (uint32_t leaf = 0; leaf < NODES; leaf++)
			REQUIRE(got[leaf] % size == 0 && (!spread || got[leaf] <= size));
	}
	close_site(site);
}
END_TEST

START_TEST(a_list_gives_the_largest_size_that_fits)
{
	struct site *site = make_site(_i, _i % 4 ? BERTH_BLOCKS : BERTH_TREE);

	for (int step = 0; step < STEPS / 10; step++) {
		uint64_t sizes[BERTH_WORDS(NODES)] = { 0 };
		uint32_t cpus = 1 + roll(site, CORES);
		uint32_t least = 1 + roll(site, 20);
		uint32_t most = least + roll(site, NODES - least);
		uint32_t largest = 0;

		for (uint32_t size = least, stride = 1 + roll(site, 7); size <= most;
		     size += stride)
			berth_bits_set(sizes, size);
		for (uint32_t size = most; size >= least && !largest; size--) {
			ask_for(site, size, cpus);
			largest = berth_bits_test(sizes, size) ? granted(site) : 0;
		}
		ask_for(site, most, cpus);
		site->request.min_nodes = least;
		site->request.sizes = sizes;
		site->request.size_limit = most + 1;
		REQUIRE(granted(site) == largest);
	}
	close_site(site);
}
END_TEST

/* How many parts of `size` nodes the smallest blocks that hold one have room for, by `time`. */
static uint32_t parts_by(const struct site *site, uint32_t size, uint32_t time)
{
	uint32_t open[NODES] = { 0 };
	uint32_t block = size > site->leaf ? 2 * site->leaf : site->leaf;
	uint32_t parts = 0;

	for (uint32_t node = 0; node < NODES; node++)
		open[node / block] += berth_bits_test(site->all, node) &&
				      (has_room(site, node) || site->ends[node] <= time);
	for (uint32_t i = 0; i * block < NODES; i++)
		parts += open[i] / size;
	return parts;
}

START_TEST(a_plan_waits_just_until_the_blocks_hold_it)
{
	struct site *site = make_site(_i, BERTH_BLOCKS);

	for (int step = 0; step < STEPS / 5; step++) {
		uint32_t size = 1 + roll(site, 2 * site->leaf);
		uint32_t count = step % 2 ? 1 + roll(site, NODES / size) : 1;
		uint32_t until = roll(site, 2 * ENDS);
		uint32_t time = 0;
		struct berth_query query = { BERTH_WHEN, &site->request, site->all,
					     .from = BERTH_AT_ONCE, .until = until };

		reoccupy(site, roll(site, NODES));
		berth_bits_clear(site->all, roll(site, NODES));
		ask_for(site, count * size, CORES - roll(site, CORES / 2));
		site->request.segment = step % 2 ? size : 0;
		while (time <= until && parts_by(site, size, time) < count)
			time++;
		REQUIRE((berth_decide(site->cluster, &query, &site->decision) == BERTH_OK) ==
			(time <= until));

		const uint32_t *last = site->decision.last;

		REQUIRE(time > until || time == (last ? site->ends[last - site->used] : 0));
	}
	close_site(site);
}
END_TEST

START_TEST(a_run_of_nodes_is_under_one_leaf)
{
	struct site *site = make_site(_i, _i % 2 ? BERTH_BLOCKS : BERTH_TREE);
	uint64_t firsts[BERTH_WORDS(NODES)];
	size_t first = NODES;

	for (uint32_t gaps = roll(site, 2 * NODES); gaps; gaps--)
		berth_bits_clear(site->all, roll(site, NODES));
	berth_bits_copy(firsts, site->all, NODES);
	berth_keep_first_of_runs(site->cluster, 0, firsts);
	REQUIRE(berth_bits_subset(firsts, site->all, NODES));
	REQUIRE(berth_bits_count(firsts, NODES) <= NODES / site->leaf + BERTH_WORDS(NODES));
	BERTH_FOR_EACH_BIT(node, site->all, NODES) {
		first = berth_bits_test(firsts, node) ? node : first;
		REQUIRE(first <= node && first / site->leaf == node / site->leaf);
	}
	close_site(site);
}
END_TEST

/* Empty nodes that get the same share are checked as one, which must not hide one that differs. */
START_TEST(a_second_opinion_sees_each_node_of_a_run)
{
	struct site *site = make_site(_i, BERTH_FLAT);
	struct berth_query query = { .request = &site->request };
	struct berth_share shares[NODES];
	struct berth_decision decision = { .allocation = { NODES, shares } };
	const uint64_t cores = 1, none = 0;
	uint32_t odd = roll(site, NODES);

	ask_for(site, NODES, 1);
	for (uint32_t node = 0; node < NODES; node++) {
		berth_cluster_remove(site->cluster, &site->used[node]);
		shares[node] = (struct berth_share){ node, .tasks = 1, .cpus = 1, .cores = &cores };
	}
	REQUIRE(berth_decision_is_sound(site->cluster, &query, &decision));
	if (_i % 4 == 0)
		shares[odd].cpus++;
	else if (_i % 4 == 1)
		shares[odd].memory = UINT32_MAX;
	else if (_i % 4 == 2)
		shares[odd].cores = &none;
	else
		while (!berth_cluster_jobs_on(site->cluster, odd))
			reoccupy(site, odd);
	REQUIRE(!berth_decision_is_sound(site->cluster, &query, &decision));
	close_site(site);
}
END_TEST

void add_tests(TCase *tcase)
{
	tcase_set_timeout(tcase, 60);
	tcase_add_loop_test(tcase, a_sample_keeps_to_the_lightest_nodes, 0, seeds(SEEDS));
	tcase_add_loop_test(tcase, segments_fit_if_the_leaves_hold_them, 0, seeds(SEEDS));
	tcase_add_loop_test(tcase, a_list_gives_the_largest_size_that_fits, 0, seeds(SEEDS));
	tcase_add_loop_test(tcase, a_plan_waits_just_until_the_blocks_hold_it, 0, seeds(SEEDS));
	tcase_add_loop_test(tcase, a_run_of_nodes_is_under_one_leaf, 0, seeds(SEEDS));
	tcase_add_loop_test(tcase, a_second_opinion_sees_each_node_of_a_run, 0, seeds(SEEDS));
}
