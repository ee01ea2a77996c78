/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Blocks, segments and node filters on a few nodes, against trying every set. The loop index is the
 * seed. */
#include <berth/network.h>

#include "world.h"

#define SEEDS 40
#define STEPS 150
#define LEAF 4
#define LEAVES 4
#define NODES (LEAF * LEAVES)
#define CORES 8
#define GPUS 4

/* A set of nodes is one word. */
struct site {
	uint64_t seed, all;
	struct berth_cluster *cluster;
	struct berth_slot slots[GPUS];
	uint64_t unit_nodes[2 * LEAVES];
	struct berth_unit units[2 * LEAVES];
	uint32_t cores[NODES], gpus[NODES]; /* free */
	struct berth_gres gres;
	struct berth_request request;
	struct berth_query query;
	struct berth_decision decision;
};

static uint32_t roll(struct site *site, uint32_t n)
{
	return random_below(&site->seed, n);
}

static uint64_t span(uint32_t first, uint32_t count)
{
	return ((UINT64_C(1) << count) - 1) << first;
}

static bool describe_site(void *context, uint32_t index, struct berth_node *node)
{
	(void)index;
	*node = (struct berth_node){ .memory = 1000,
				     .boards = 1,
				     .sockets = 1,
				     .cores_per_socket = CORES,
				     .threads = 1,
				     .slot_count = GPUS,
				     .slots = ((struct site *)context)->slots };
	return true;
}

static struct berth_machine machine_of(struct site *site, enum berth_network network)
{
	struct berth_machine machine = { NODES, describe_site, site, network, 0, site->units };
	uint32_t largest = network == BERTH_EXCLUSIVE_UNITS ? LEAF : NODES;

	for (uint32_t level = 0, size = LEAF; size <= largest; level++, size *= 2) {
		for (uint32_t first = 0; first < NODES; first += size) {
			uint64_t *nodes = &site->unit_nodes[machine.unit_count];

			*nodes = span(first, size);
			site->units[machine.unit_count++] =
				(struct berth_unit){ nodes, level, size };
		}
	}
	return machine;
}

static void open_site(struct site *site, uint64_t seed, enum berth_network network)
{
	*site = (struct site){ .seed = seed, .all = span(0, NODES) };
	for (uint16_t i = 0; i < GPUS; i++)
		site->slots[i] =
			(struct berth_slot){ 1,		 GPU,	     0,		 i,
					     BERTH_NONE, BERTH_NONE, BERTH_NONE, BERTH_SLOT_GPU };

	struct berth_machine machine = machine_of(site, network);

	site->cluster = berth_cluster_create(&machine);
	REQUIRE(site->cluster);
}

/* Gives a node one job, or none if that would have no cores. */
static void occupy(struct site *site, uint32_t node, uint32_t used, uint32_t gpus, bool whole_unit)
{
	uint64_t cores = span(0, used), slots[GPUS] = { 0 };
	struct berth_share share = { .node = node, .cores = &cores, .slots = slots };
	struct berth_job job = { .key = &site->cores[node],
				 .partition = { 1, 0, 1, 0 },
				 .whole_blocks = whole_unit };

	site->cores[node] = CORES - used;
	site->gpus[node] = used ? GPUS - gpus : GPUS;
	while (gpus)
		slots[--gpus] = 1;
	berth_cluster_remove(site->cluster, job.key);
	REQUIRE(!used ||
		berth_cluster_add(site->cluster, &job, &(struct berth_allocation){ 1, &share }));
}

static void load(struct site *site)
{
	for (uint32_t node = 0; node < NODES; node++) {
		uint32_t used = roll(site, 2) ? 1 + roll(site, CORES) : 0;

		occupy(site, node, used, roll(site, GPUS + 1), false);
	}
}

static void ask_for(struct site *site, uint32_t min_nodes, uint32_t max_nodes)
{
	site->gres = (struct berth_gres){ .name = GPU };
	site->request = (struct berth_request){
		.demand = { .cpus_per_task = 1, .memory = 1, .grain = BERTH_BY_CORE },
		.partition = { 1, 0, 1, 0 },
		.min_nodes = min_nodes,
		.wanted_nodes = min_nodes,
		.max_nodes = max_nodes,
		.gres = &site->gres,
	};
	site->query = (struct berth_query){ .request = &site->request, .candidates = &site->all };
}

/* A total of tasks, of GPUs, or of both, that `nodes` empty nodes could hold. */
static void ask_totals(struct site *site, uint32_t nodes)
{
	uint32_t which = 1 + roll(site, 3);

	if (which & 1)
		site->request.tasks = nodes + roll(site, (CORES - 1) * nodes + 1);
	if (which & 2)
		site->gres.per_job = nodes + roll(site, (GPUS - 1) * nodes + 1);
	site->request.gres_count = site->gres.per_job > 0;
}

/* The job's nodes; none for a refusal. */
static uint64_t granted(struct site *site)
{
	uint64_t nodes = 0;

	if (berth_decide(site->cluster, &site->query, &site->decision) != BERTH_OK)
		return 0;
	REQUIRE(berth_decision_is_sound(site->cluster, &site->query, &site->decision));
	for (uint32_t i = 0; i < site->decision.allocation.count; i++)
		nodes |= span(site->decision.allocation.shares[i].node, 1);
	return nodes;
}

static uint32_t count_of(uint64_t nodes)
{
	return __builtin_popcountll(nodes);
}

static bool holds(const struct site *site, uint64_t nodes, uint64_t tasks, uint64_t gpus)
{
	uint64_t cores = 0, devices = 0;

	BERTH_FOR_EACH_BIT(node, &nodes, NODES) {
		if (!site->cores[node] || (site->request.gres_count && !site->gpus[node]))
			return false;
		cores += site->cores[node];
		devices += site->gpus[node];
	}
	return cores >= tasks && devices >= gpus;
}

/* Whether a leaf has between `least` and `most` nodes that hold so much. */
static bool leaf_holds(const struct site *site, uint32_t least, uint32_t most, uint64_t gpus)
{
	for (uint32_t first = 0; first < NODES; first += LEAF)
		for (uint64_t set = 1; set <= span(0, LEAF); set++)
			if (count_of(set) >= least && count_of(set) <= most &&
			    holds(site, set << first, site->request.tasks, gpus))
				return true;
	return false;
}

static bool in_one_leaf(uint64_t nodes)
{
	return nodes && !(nodes & ~span(__builtin_ctzll(nodes) / LEAF * LEAF, LEAF));
}

static uint64_t segment_nodes(const struct site *site, uint32_t segment)
{
	uint64_t nodes = 0;

	for (uint32_t i = 0; i < site->decision.allocation.count; i++)
		if (berth_segment_of(site->cluster, i) == segment)
			nodes |= span(site->decision.allocation.shares[i].node, 1);
	return nodes;
}

START_TEST(a_segment_grows_within_its_block_if_it_must)
{
	struct site site;

	open_site(&site, _i, BERTH_BLOCKS);
	for (int step = 0; step < STEPS; step++) {
		uint32_t size = 1 + roll(&site, LEAF);
		uint32_t most = size + roll(&site, LEAF - size + 1);

		load(&site);
		ask_for(&site, size, most);
		ask_totals(&site, most);
		site.request.segment = size;

		uint64_t nodes = granted(&site);

		REQUIRE(!nodes == !leaf_holds(&site, size, most, site.gres.per_job));
		REQUIRE(!nodes || (in_one_leaf(nodes) && segment_nodes(&site, 1) == nodes));
		if (leaf_holds(&site, size, size, site.gres.per_job))
			REQUIRE(count_of(nodes) == size);
	}
	berth_cluster_destroy(site.cluster);
}
END_TEST

START_TEST(every_node_is_in_one_segment)
{
	struct site site;

	open_site(&site, _i, BERTH_BLOCKS);
	for (int step = 0; step < STEPS; step++) {
		uint32_t size = 1 + roll(&site, 3), count = 1 + roll(&site, 4);

		load(&site);
		ask_for(&site, size * count, size * count * (1 + roll(&site, 2)));
		ask_totals(&site, site.request.max_nodes);
		site.request.segment = roll(&site, 5) ? size : 0;

		uint64_t nodes = granted(&site), rest = nodes;

		for (uint32_t segment = 1; nodes && site.request.segment && segment <= count;
		     segment++) {
			uint64_t part = segment_nodes(&site, segment);

			REQUIRE(in_one_leaf(part) && count_of(part) >= size);
			rest &= ~part;
		}
		REQUIRE(site.request.segment ? !rest : segment_nodes(&site, 0) == nodes);
	}
	berth_cluster_destroy(site.cluster);
}
END_TEST

START_TEST(a_job_that_an_empty_block_would_hold_waits_for_one)
{
	struct site site;

	open_site(&site, _i, BERTH_BLOCKS);
	for (int step = 0; step < STEPS; step++) {
		load(&site);
		ask_for(&site, 1, NODES);
		ask_totals(&site, LEAF);

		uint64_t nodes = granted(&site);

		REQUIRE(!nodes == !leaf_holds(&site, 1, LEAF, site.gres.per_job));
		REQUIRE(!nodes || in_one_leaf(nodes));
	}
	berth_cluster_destroy(site.cluster);
}
END_TEST

START_TEST(a_refusal_says_what_is_short)
{
	struct site site;

	open_site(&site, _i, BERTH_BLOCKS);
	for (int step = 0; step < STEPS; step++) {
		uint32_t size = 2 + roll(&site, LEAF - 1), usable = 0;

		load(&site);
		site.all = roll(&site, 1 << NODES) | 1;
		for (uint32_t node = 0; node < NODES; node++)
			if (!(site.all >> node & 1))
				occupy(&site, node, CORES, 0, false);
		ask_for(&site, size, size);
		site.request.gres_count = 1;
		site.gres.per_job = size + roll(&site, (GPUS - 1) * size + 1);
		for (uint32_t node = 0; node < NODES; node++)
			usable += holds(&site, span(node, 1), 1, 1);
		if (granted(&site))
			continue;
		if (usable < size)
			REQUIRE(berth_shortage(site.cluster) == BERTH_SHORT_OF_NODES);
		else if (leaf_holds(&site, size, size, 0))
			REQUIRE(berth_shortage(site.cluster) == BERTH_SHORT_OF_GRES);
		else
			REQUIRE(berth_shortage(site.cluster) == BERTH_SHORT_OF_UNITS);
	}
	berth_cluster_destroy(site.cluster);
}
END_TEST

/* Allows only a run of consecutive nodes, of the fewest that the job may have. */
static bool choose_run(void *context, uint64_t *nodes, const uint32_t *tasks)
{
	const struct site *site = context;
	struct berth_node_filter_totals need = berth_node_filter_totals(site->cluster);

	for (uint32_t first = 0; first + need.min_nodes <= NODES; first++) {
		uint64_t run = span(first, need.min_nodes), held = 0, total = 0;

		if (run & ~*nodes)
			continue;
		BERTH_FOR_EACH_BIT(node, &run, NODES) {
			held += tasks[node];
			total += berth_node_filter_gres(site->cluster, node, 0);
		}
		if (held >= need.tasks && total >= need.totals[0]) {
			*nodes = run;
			return true;
		}
	}
	return false;
}

START_TEST(a_node_filter_is_asked_about_each_size_with_its_totals)
{
	struct site site;

	open_site(&site, _i, BERTH_FLAT);
	for (int step = 0; step < STEPS; step++) {
		uint32_t most = 4 + roll(&site, 6), largest = 0;
		uint64_t sizes = (roll(&site, 1 << most) & ~3U) | 4 | span(most, 1);

		load(&site);
		ask_for(&site, 2, most);
		ask_totals(&site, most);
		site.request.sizes = &sizes;
		site.request.size_limit = most + 1;
		site.query.node_filter = (struct berth_node_filter){ choose_run, &site, true };
		BERTH_FOR_EACH_BIT(size, &sizes, most + 1)
			for (uint32_t first = 0; first + size <= NODES; first++)
				if (holds(&site, span(first, size), site.request.tasks,
					  site.gres.per_job))
					largest = size;

		uint64_t nodes = granted(&site);

		REQUIRE(nodes == (nodes ? span(__builtin_ctzll(nodes), largest) : 0));
		REQUIRE(!nodes == !largest);
	}
	berth_cluster_destroy(site.cluster);
}
END_TEST

START_TEST(exclusive_units_bind_only_beside_a_job_that_wants_them)
{
	struct site site;

	open_site(&site, _i, _i % 2 ? BERTH_FLAT : BERTH_TREE);

	struct berth_machine units = machine_of(&site, BERTH_EXCLUSIVE_UNITS);

	REQUIRE(berth_cluster_add_network(site.cluster, 0, &units));
	for (int step = 0; step < STEPS; step++) {
		bool wants_whole = roll(&site, 2);
		uint64_t open = site.all;

		for (uint32_t node = 0; node < NODES; node++) {
			bool used = !roll(&site, 6), whole = used && roll(&site, 2);

			occupy(&site, node, used, 0, whole);
			if (whole || (used && wants_whole))
				open &= ~span(node / LEAF * LEAF, LEAF);
		}
		ask_for(&site, 1, NODES);
		site.request.wanted_nodes = NODES;
		site.request.flags = wants_whole ? BERTH_WHOLE_BLOCKS : 0;
		REQUIRE(granted(&site) == open);
	}
	berth_cluster_destroy(site.cluster);
}
END_TEST

void add_tests(TCase *tcase)
{
	tcase_set_timeout(tcase, 60);
	tcase_add_loop_test(tcase, a_segment_grows_within_its_block_if_it_must, 0, seeds(SEEDS));
	tcase_add_loop_test(tcase, every_node_is_in_one_segment, 0, seeds(SEEDS));
	tcase_add_loop_test(tcase, a_job_that_an_empty_block_would_hold_waits_for_one, 0,
			    seeds(SEEDS));
	tcase_add_loop_test(tcase, a_refusal_says_what_is_short, 0, seeds(SEEDS));
	tcase_add_loop_test(tcase, a_node_filter_is_asked_about_each_size_with_its_totals, 0,
			    seeds(SEEDS));
	tcase_add_loop_test(tcase, exclusive_units_bind_only_beside_a_job_that_wants_them, 0,
			    seeds(SEEDS));
}
