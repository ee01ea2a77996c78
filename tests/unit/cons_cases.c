/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Hard cases that few seeds reach, each with its right answer. */
#include "world.h"

#include "cons/fit/node_fit.h"
#include "cons/fit/work.h"
#include "cons/index/cluster_data.h"

#include <berth/overlay.h>

#define ON(socket) .first_socket = (socket), .last_socket = (socket)
#define A_GPU(socket) .capacity = 1, .name = GPU, .flags = BERTH_SLOT_GPU, ON(socket)
#define GPU_ON(socket) .twin = BERTH_NONE, A_GPU(socket)
#define SHARDS_ON(socket) .capacity = 4, .name = SHARD, .flags = BERTH_SLOT_SHARED, ON(socket)

static struct berth_cluster *cluster;
static struct berth_decision decision;

static bool describe_listed(void *nodes, uint32_t index, struct berth_node *node)
{
	*node = ((const struct berth_node *)nodes)[index];
	return true;
}

static struct berth_node node_of(uint16_t sockets, uint16_t cores, uint32_t weight)
{
	return (struct berth_node){ .memory = 1000,
				    .weight = weight,
				    .sockets = sockets,
				    .cores_per_socket = cores,
				    .threads = 1 };
}

/* The set of nodes that the request gets on an empty cluster; 0 if it is refused. */
static uint64_t place_on(struct berth_machine machine, const struct berth_request *request)
{
	struct berth_query query = { .request = request, .candidates = &(uint64_t){ UINT64_MAX } };
	uint64_t chosen = 0;

	berth_cluster_destroy(cluster);
	cluster = berth_cluster_create(&machine);
	berth_decide(cluster, &query, &decision);
	for (uint32_t i = 0; i < decision.allocation.count; i++)
		berth_bits_set(&chosen, decision.allocation.shares[i].node);
	return chosen;
}

static uint64_t place(struct berth_node *nodes, uint32_t count, const struct berth_request *request)
{
	return place_on(
		(struct berth_machine){ count, describe_listed, nodes, BERTH_FLAT, 0, NULL },
		request);
}

static struct berth_request request_for(uint32_t tasks, const struct berth_gres *gres)
{
	return (struct berth_request){
		.demand = { .cpus_per_task = 1, .grain = BERTH_BY_CORE },
		.partition = { .id = 1, .depth = 1 },
		.tasks = tasks,
		.gres_count = gres != NULL,
		.gres = gres,
	};
}

START_TEST(a_small_required_node_calls_for_a_large_partner)
{
	struct berth_node nodes[] = { node_of(1, 2, 0), node_of(1, 5, 0), node_of(1, 8, 1) };
	struct berth_request request = request_for(10, NULL);

	request.min_nodes = request.max_nodes = 2;
	request.required = &(uint64_t){ 0x1 };
	ck_assert_uint_eq(place(nodes, 3, &request), 0x5);
}
END_TEST

START_TEST(a_smaller_size_calls_for_larger_nodes)
{
	struct berth_node nodes[] = { node_of(1, 2, 0), node_of(1, 8, 1) };
	struct berth_request request = request_for(8, NULL);

	request.max_nodes = request.wanted_nodes = 4;
	request.sizes = &(uint64_t){ 1 << 1 | 1 << 4 };
	request.size_limit = 5;
	ck_assert_uint_eq(place(nodes, 2, &request), 0x2);
}
END_TEST

START_TEST(a_node_whose_gpus_lack_cores_does_not_block_others)
{
	struct berth_slot gpus[] = { { GPU_ON(0) } };
	struct berth_node nodes[] = { node_of(2, 2, 0), node_of(1, 4, 1) };
	struct berth_gres gres = { .name = GPU, .per_node = 1, .cpus_each = 4 };
	struct berth_request request = request_for(1, &gres);

	nodes[0].slots = nodes[1].slots = gpus;
	nodes[0].slot_count = nodes[1].slot_count = 1;
	nodes[0].restricted = &(uint64_t){ 0x5 };
	nodes[0].cores_per_gpu = 1;
	ck_assert_uint_eq(place(nodes, 2, &request), 0x2);
}
END_TEST

START_TEST(a_node_with_memory_for_too_few_sockets_does_not_block_others)
{
	struct berth_slot gpus[] = { { GPU_ON(0) }, { GPU_ON(1) } };
	struct berth_node nodes[] = { node_of(2, 2, 0), node_of(2, 2, 1) };
	struct berth_gres gres = { .name = GPU, .per_node = 2 };
	struct berth_request request = request_for(1, &gres);

	nodes[0].slots = nodes[1].slots = gpus;
	nodes[0].slot_count = nodes[1].slot_count = 2;
	nodes[1].memory = 2000;
	request.demand.memory_per_cpu = 600;
	request.demand.flags = BERTH_ENFORCE_BINDING;
	ck_assert_uint_eq(place(nodes, 2, &request), 0x2);
	ck_assert_uint_eq(*decision.allocation.shares->cores, 0x5);
}
END_TEST

START_TEST(a_whole_socket_with_restricted_cores_needs_a_gpu)
{
	struct berth_slot slots[] = {
		{ GPU_ON(0) }, { .capacity = 1, .name = STOCK, .twin = BERTH_NONE, ON(BERTH_NONE) }
	};
	struct berth_node node = node_of(2, 2, 0);
	struct berth_gres gres = { .name = STOCK, .per_node = 1 };
	struct berth_request request = request_for(1, &gres);

	node.slots = slots;
	node.slot_count = 2;
	node.restricted = &(uint64_t){ 0x1 };
	node.cores_per_gpu = 1;
	request.demand.grain = BERTH_BY_SOCKET;
	ck_assert_uint_eq(place(&node, 1, &request), 0x1);
	ck_assert_uint_eq(*decision.allocation.shares->cores, 0xc);
}
END_TEST

START_TEST(bound_shards_lie_beside_each_socket_used)
{
	struct berth_slot slots[] = { { SHARDS_ON(0), .twin = BERTH_NONE },
				      { SHARDS_ON(1), .twin = BERTH_NONE } };
	struct berth_node node = node_of(2, 2, 0);
	struct berth_gres gres = { .name = SHARD, .per_node = 2 };
	struct berth_request request = request_for(4, &gres);

	node.slots = slots;
	node.slot_count = 2;
	request.demand.flags = BERTH_ENFORCE_BINDING | BERTH_SHARES_SPAN_DEVICES;
	ck_assert_uint_eq(place(&node, 1, &request), 0x1);
	ck_assert_uint_eq(decision.allocation.shares->slots[0], 1);
	ck_assert_uint_eq(decision.allocation.shares->slots[1], 1);
}
END_TEST

START_TEST(the_last_node_of_a_bound_job_may_have_fewer_tasks)
{
	struct berth_slot gpus[] = { { GPU_ON(0) }, { GPU_ON(1) } };
	struct berth_node nodes[] = { node_of(2, 2, 0), node_of(2, 2, 0) };
	struct berth_gres gres = { .name = GPU, .per_task = 1 };
	struct berth_request request = request_for(3, &gres);

	nodes[0].slots = nodes[1].slots = gpus;
	nodes[0].slot_count = nodes[1].slot_count = 2;
	request.demand.tasks_per_node = 2;
	request.demand.flags = BERTH_ENFORCE_BINDING;
	ck_assert_uint_eq(place(nodes, 2, &request), 0x3);
	ck_assert_uint_eq(*decision.allocation.shares[0].cores, 0x5);
	ck_assert_uint_eq(*decision.allocation.shares[1].cores, 0x1);
}
END_TEST

START_TEST(each_type_of_gpu_serves_the_socket_that_it_brought)
{
	struct berth_slot gpus[] = { { GPU_ON(0), .type = 1 },
				     { GPU_ON(0), .type = 2 },
				     { GPU_ON(1), .type = 2 } };
	struct berth_node node = node_of(2, 3, 0);
	struct berth_gres gres[] = { { .name = GPU, .type = 2, .per_node = 1 },
				     { .name = GPU, .type = 1, .per_node = 1 } };
	struct berth_request request = request_for(5, gres);

	node.slots = gpus;
	node.slot_count = 3;
	node.specialised = &(uint64_t){ 0x1 };
	request.gres_count = 2;
	request.demand.flags = BERTH_ENFORCE_BINDING;
	ck_assert_uint_eq(place(&node, 1, &request), 0x1);
	ck_assert_mem_eq(decision.allocation.shares->slots, ((uint64_t[]){ 1, 0, 1 }),
			 3 * sizeof(uint64_t));
}
END_TEST

START_TEST(one_job_cannot_have_a_gpu_both_whole_and_shared)
{
	struct berth_slot slots[] = { { A_GPU(0), .twin = 1 }, { SHARDS_ON(0), .twin = 0 } };
	struct berth_node node = node_of(1, 2, 0);
	struct berth_gres gres[] = { { .name = GPU, .per_node = 1 },
				     { .name = SHARD, .per_node = 1 } };
	struct berth_request request = request_for(1, gres);

	node.slots = slots;
	node.slot_count = 2;
	request.gres_count = 2;
	ck_assert_uint_eq(place(&node, 1, &request), 0);
}
END_TEST

START_TEST(nodes_rich_in_cores_are_mixed_with_nodes_rich_in_gpus)
{
	struct berth_slot one = { GPU_ON(BERTH_NONE) };
	struct berth_slot four = { GPU_ON(BERTH_NONE) };
	struct berth_node nodes[8];
	struct berth_gres gres = { .name = GPU, .per_job = 10 };
	struct berth_request request = request_for(10, &gres);

	four.capacity = 4;
	for (int i = 0; i < 8; i++) {
		nodes[i] = node_of(1, i < 4 ? 4 : 1, 0);
		nodes[i].slots = i < 4 ? &one : &four;
		nodes[i].slot_count = 1;
	}
	request.min_nodes = request.max_nodes = 4;
	ck_assert_uint_eq(place(nodes, 8, &request), 0x33);
}
END_TEST

START_TEST(a_limit_on_switches_prefers_nodes_to_cores_that_are_not_needed)
{
	struct berth_node nodes[] = { node_of(1, 8, 0), node_of(1, 1, 0), node_of(1, 1, 0),
				      node_of(1, 1, 0), node_of(1, 1, 0) };
	struct berth_unit units[] = { { &(uint64_t){ 0x01 }, 0, 0 },
				      { &(uint64_t){ 0x06 }, 0, 0 },
				      { &(uint64_t){ 0x18 }, 0, 0 },
				      { &(uint64_t){ 0x1f }, 1, 0 } };
	struct berth_machine machine = { 5, describe_listed, nodes, BERTH_TREE, 4, units };
	struct berth_request request = request_for(4, NULL);

	request.max_nodes = request.wanted_nodes = 4;
	request.sizes = &(uint64_t){ 1 << 1 | 1 << 4 };
	request.size_limit = 5;
	request.max_switches = 2;
	ck_assert_uint_eq(place_on(machine, &request), 0x1e);
}
END_TEST

START_TEST(a_floor_of_cpus_leaves_each_socket_its_limit_of_tasks)
{
	struct berth_node node = node_of(4, 3, 0);
	struct berth_request request = request_for(4, NULL);

	request.demand.tasks_per_socket = 1;
	request.demand.min_cpus = 5;
	ck_assert_uint_eq(place(&node, 1, &request), 0x1);
	ck_assert_uint_eq(*decision.allocation.shares->cores, 01113);
}
END_TEST

#define GPU_NEAR(first, last)                                                    \
	.capacity = 1, .name = GPU, .flags = BERTH_SLOT_GPU, .twin = BERTH_NONE, \
	.first_socket = (first), .last_socket = (last)

START_TEST(a_gpu_near_several_sockets_brings_the_cores_of_all)
{
	struct berth_slot gpus[] = { { GPU_NEAR(0, 2) } };
	struct berth_node node = node_of(4, 2, 0);
	struct berth_gres gres = { .name = GPU, .per_node = 1 };
	struct berth_request request = request_for(6, &gres);

	node.slots = gpus;
	node.slot_count = 1;
	request.demand.flags = BERTH_ENFORCE_BINDING;
	ck_assert_uint_eq(place(&node, 1, &request), 0x1);
	ck_assert_uint_eq(*decision.allocation.shares->cores, 0x3f);

	node.gaps = &(uint64_t){ 0x2 };
	ck_assert_uint_eq(place(&node, 1, &request), 0);
	request.tasks = 4;
	ck_assert_uint_eq(place(&node, 1, &request), 0x1);
	ck_assert_uint_eq(*decision.allocation.shares->cores, 0x33);
}
END_TEST

START_TEST(gpus_near_the_same_sockets_count_for_one_each)
{
	struct berth_slot gpus[] = { { GPU_NEAR(0, 1) }, { GPU_NEAR(0, 1) } };
	struct berth_node node = node_of(4, 2, 0);
	struct berth_gres gres = { .name = GPU, .per_socket = 1 };
	struct berth_request request = request_for(4, &gres);

	node.slots = gpus;
	node.slot_count = 2;
	request.demand.sockets = 2;
	request.demand.flags = BERTH_ENFORCE_BINDING;
	ck_assert_uint_eq(place(&node, 1, &request), 0x1);
	ck_assert_uint_eq(*decision.allocation.shares->cores, 0xf);
	ck_assert_mem_eq(decision.allocation.shares->slots, ((uint64_t[]){ 1, 1 }),
			 2 * sizeof(uint64_t));
}
END_TEST

START_TEST(a_count_for_each_socket_grows_with_the_sockets_needed)
{
	struct berth_slot gpus[] = { { GPU_ON(0) }, { GPU_ON(1) }, { GPU_ON(2) } };
	struct berth_node node = node_of(3, 2, 0);
	struct berth_gres gres = { .name = GPU, .per_socket = 1 };
	struct berth_request request = request_for(4, &gres);

	node.slots = gpus;
	node.slot_count = 3;
	request.demand.sockets = 1;
	request.demand.flags = BERTH_ENFORCE_BINDING;
	ck_assert_uint_eq(place(&node, 1, &request), 0x1);
	ck_assert_uint_eq(*decision.allocation.shares->cores, 0xf);
	ck_assert_mem_eq(decision.allocation.shares->slots, ((uint64_t[]){ 1, 1, 0 }),
			 3 * sizeof(uint64_t));
}
END_TEST

START_TEST(a_gpu_beyond_the_counts_by_socket_unlocks_nothing)
{
	struct berth_slot gpus[] = { { GPU_ON(BERTH_NONE) },
				     { GPU_ON(BERTH_NONE) },
				     { GPU_ON(BERTH_NONE) } };
	struct berth_node node = node_of(3, 3, 0);
	struct berth_gres gres = { .name = GPU, .per_socket = 2 };
	struct berth_request request = request_for(7, &gres);

	node.slots = gpus;
	node.slot_count = 3;
	node.restricted = &(uint64_t){ 0x3f };
	node.cores_per_gpu = 2;
	request.demand.sockets = 1;
	ck_assert_uint_eq(place(&node, 1, &request), 0x1);
	request.tasks = 8;
	ck_assert_uint_eq(place(&node, 1, &request), 0);
}
END_TEST

START_TEST(each_share_unlocks_restricted_cores_on_any_socket)
{
	struct berth_slot slots[] = { { SHARDS_ON(0), .twin = BERTH_NONE },
				      { SHARDS_ON(1), .twin = BERTH_NONE } };
	struct berth_node node = node_of(2, 3, 0);
	struct berth_gres gres = { .name = SHARD, .per_node = 2 };
	struct berth_request request = request_for(6, &gres);

	node.slots = slots;
	node.slot_count = 2;
	node.restricted = &(uint64_t){ 0x1b };
	node.cores_per_gpu = 2;
	ck_assert_uint_eq(place(&node, 1, &request), 0x1);
	gres.per_node = 1;
	ck_assert_uint_eq(place(&node, 1, &request), 0);
}
END_TEST

START_TEST(two_totals_are_split_together)
{
	struct berth_slot crossed[] = { { GPU_ON(0), .type = 1 },
					{ GPU_ON(0), .type = 2 },
					{ GPU_ON(1), .type = 2 },
					{ GPU_ON(0), .type = 1 } };
	struct berth_slot spread[] = { { GPU_ON(0), .type = 1 },
				       { GPU_ON(0), .type = 2 },
				       { GPU_ON(1), .type = 1 },
				       { GPU_ON(2), .type = 1 } };
	struct berth_node nodes[] = { node_of(3, 2, 0), node_of(3, 2, 0) };
	struct berth_gres gres[] = { { .name = GPU, .type = 1, .per_job = 3 },
				     { .name = GPU, .type = 2, .per_job = 3 } };
	struct berth_request request = request_for(10, gres);

	nodes[0].slots = crossed;
	nodes[1].slots = spread;
	nodes[0].slot_count = nodes[1].slot_count = 4;
	request.gres_count = request.min_nodes = request.max_nodes = 2;
	request.demand.flags = BERTH_ENFORCE_BINDING;
	ck_assert_uint_eq(place(nodes, 2, &request), 0x3);
	ck_assert_uint_eq(*decision.allocation.shares[0].cores, 0xf);
	ck_assert_uint_eq(*decision.allocation.shares[1].cores, 0x3f);
}
END_TEST

/* With one GPU, a node of one socket gives more cores. Only the last block has two such. */
START_TEST(a_block_is_chosen_for_what_its_nodes_do_with_few_gpus)
{
	struct berth_slot apart[] = { { GPU_ON(0) }, { GPU_ON(1) } };
	struct berth_slot together[] = { { GPU_ON(0) }, { GPU_ON(0) } };
	struct berth_node nodes[6];
	struct berth_unit units[] = { { &(uint64_t){ 0x07 }, 0, 3 },
				      { &(uint64_t){ 0x38 }, 0, 3 } };
	struct berth_machine machine = { 6, describe_listed, nodes, BERTH_BLOCKS, 2, units };
	struct berth_gres gres = { .name = GPU, .per_job = 2 };
	struct berth_request request = request_for(8, &gres);

	for (int i = 0; i < 6; i++) {
		bool one_socket = 0x31 >> i & 1;

		nodes[i] = one_socket ? node_of(1, 4, 1) : node_of(2, 3, 0);
		nodes[i].slots = one_socket ? together : apart;
		nodes[i].slot_count = 2;
	}
	request.max_nodes = 2;
	request.demand.flags = BERTH_ENFORCE_BINDING;
	ck_assert_uint_eq(place_on(machine, &request), 0x30);
}
END_TEST

static bool describe_alike(void *node, uint32_t index, struct berth_node *description)
{
	(void)index;
	*description = *(const struct berth_node *)node;
	return true;
}

/* 8 cores come with each node, and 2 with each GPU: 2500 * 8 + 3000 * 2 tasks. */
START_TEST(a_wide_job_takes_the_nodes_that_its_gpus_call_for)
{
	struct berth_slot gpus[] = { { GPU_ON(0) }, { GPU_ON(0) }, { GPU_ON(1) }, { GPU_ON(1) } };
	struct berth_node node = node_of(2, 8, 0);
	struct berth_machine machine = { 4096, describe_alike, &node, BERTH_FLAT, 0, NULL };
	struct berth_gres gres = { .name = GPU, .per_job = 3000 };
	struct berth_request request = request_for(26000, &gres);
	uint64_t candidates[BERTH_WORDS(4096)];
	struct berth_query query = { .request = &request, .candidates = candidates };
	uint64_t total = 0;

	node.slots = gpus;
	node.slot_count = 4;
	node.restricted = &(uint64_t){ 0x0f0f };
	node.cores_per_gpu = 2;
	memset(candidates, 0xff, sizeof(candidates));
	berth_cluster_destroy(cluster);
	cluster = berth_cluster_create(&machine);
	ck_assert_int_eq(berth_decide(cluster, &query, &decision), BERTH_OK);
	ck_assert_uint_eq(decision.allocation.count, 2500);
	for (uint32_t i = 0; i < 4 * decision.allocation.count; i++)
		total += decision.allocation.shares[i / 4].slots[i % 4];
	ck_assert_uint_eq(total, 3000);
}
END_TEST

START_TEST(an_overlay_of_cores_holds_on_just_its_nodes)
{
	struct berth_node nodes[] = { node_of(1, 4, 1), node_of(2, 40, 2) };
	struct berth_request request = request_for(2, NULL);

	ck_assert_uint_eq(place(nodes, 2, &request), 1);

	struct berth_core_array *cores = berth_cluster_core_array(cluster);
	uint64_t overlaid = 3;
	struct berth_query query = { .question = BERTH_NOW,
				     .request = &request,
				     .candidates = &(uint64_t){ 3 },
				     .overlay = berth_overlay_of_cores(&overlaid, cores) };

	ck_assert_uint_eq(berth_core_array_flat_size(cores), 84);
	berth_bits_set_range(berth_core_array_node(cores, 0), 0, 4);
	berth_bits_set_range(berth_core_array_node(cores, 1), 0, 78);
	ck_assert_int_eq(berth_decide(cluster, &query, &decision), BERTH_OK);
	ck_assert_uint_eq(decision.allocation.shares[0].node, 1);
	ck_assert_uint_eq(berth_bits_next(decision.allocation.shares[0].cores, 80, 0), 78);
	overlaid = 2;
	ck_assert_int_eq(berth_decide(cluster, &query, &decision), BERTH_OK);
	ck_assert_uint_eq(decision.allocation.shares[0].node, 0);
	berth_core_array_destroy(cores);
}
END_TEST

#define MIG_NODES 200
#define MIG_SOCKETS 8
#define MIG_SOCKET_CORES 16
#define MIG_DEVICES 56

/* One job on each node, with some cores of each socket and a quarter of the devices. */
static void use_mig_nodes_unevenly(void)
{
	static char keys[MIG_NODES];
	uint64_t seed = 1;

	for (uint32_t node = 0; node < MIG_NODES; node++) {
		uint64_t cores[CORE_WORDS] = { 0 }, slots[MIG_DEVICES];
		struct berth_share share = { .node = node, .cores = cores, .slots = slots };
		struct berth_job job = { .key = &keys[node], .partition = { .id = 1, .depth = 1 } };

		for (size_t s = 1; s <= MIG_SOCKETS; s++)
			berth_bits_set_range(cores,
					     s * MIG_SOCKET_CORES - 1 -
						     random_below(&seed, MIG_SOCKET_CORES / 2),
					     s * MIG_SOCKET_CORES);
		for (uint32_t i = 0; i < MIG_DEVICES; i++)
			slots[i] = !random_below(&seed, 4);
		REQUIRE(berth_cluster_add(cluster, &job, &(struct berth_allocation){ 1, &share }));
	}
}

/* No two of these nodes are alike, and each has millions of sets of devices. */
START_TEST(searching_the_devices_of_many_nodes_has_one_budget)
{
	struct berth_node model = node_of(MIG_SOCKETS, MIG_SOCKET_CORES, 0);
	struct berth_slot slots[MIG_DEVICES];
	uint64_t restricted[CORE_WORDS] = { 0 };
	uint32_t per_socket = MIG_DEVICES / MIG_SOCKETS;

	for (uint32_t i = 0; i < MIG_DEVICES; i++) {
		slots[i] = (struct berth_slot){ .device = i, GPU_ON(i / per_socket) };
		berth_bits_set(restricted, i / per_socket * MIG_SOCKET_CORES + i % per_socket);
	}
	model.slots = slots;
	model.slot_count = MIG_DEVICES;
	model.restricted = restricted;
	model.cores_per_gpu = 1;
	berth_cluster_destroy(cluster);
	cluster = berth_cluster_create(&(struct berth_machine){
		.node_count = MIG_NODES, .describe = describe_alike, .context = &model });
	use_mig_nodes_unevenly();

	struct berth_gres gpus = { .name = GPU, .per_job = 64, .cpus_each = 4 };
	struct berth_request request = request_for(0, &gpus);

	request.demand.flags = BERTH_ENFORCE_BINDING;
	ck_assert_int_eq(
		berth_decide(cluster, &(struct berth_query){ .request = &request }, &decision),
		BERTH_OK);
	/* The budget is used up, and passed only by what it takes the last node to stop. */
	ck_assert_uint_ge(cluster->fit->memo_effort, BERTH_MOST_MEMO_EFFORT);
	ck_assert_uint_lt(cluster->fit->memo_effort,
			  BERTH_MOST_MEMO_EFFORT + BERTH_MOST_MEMO_EFFORT / 8);
}
END_TEST

START_TEST(a_node_with_hundreds_of_victims_is_not_the_cheapest)
{
	enum {
		CORES = 300
	};
	struct berth_node nodes[] = { node_of(1, CORES, 0), node_of(1, CORES, 0) };
	struct berth_request request = request_for(CORES, NULL);
	struct berth_victim victims[CORES + 1];

	request.max_nodes = 1;
	place(nodes, 2, &request);
	/* Node 0 has a job on each core, and node 1 has one on all. */
	for (uint32_t i = 0; i <= CORES; i++) {
		uint64_t cores[CORES / 64 + 1] = { 0 };
		struct berth_share share = { .node = i / CORES, .cores = cores };
		struct berth_job job = { .key = &victims[i], .partition = request.partition };

		berth_bits_set_range(cores, i % CORES, i < CORES ? i + 1 : CORES);
		EXPECT(berth_cluster_add(cluster, &job, &(struct berth_allocation){ 1, &share }));
		victims[i] = (struct berth_victim){ .key = job.key, .eviction = BERTH_KILL };
	}
	EXPECT(berth_set_preemptees(cluster, victims, CORES + 1));
	berth_decide(cluster, &(struct berth_query){ .request = &request, .may_evict = true },
		     &decision);
	ck_assert_uint_eq(decision.victim_count, 1);
}
END_TEST

static void expect_cpus(uint32_t first, uint32_t second)
{
	ck_assert_uint_eq(decision.allocation.shares[0].cpus, first);
	ck_assert_uint_eq(decision.allocation.shares[1].cpus, second);
}

START_TEST(named_nodes_are_filled_first_and_then_the_lightest)
{
	struct berth_node nodes[] = { node_of(1, 4, 2), node_of(1, 4, 1) };
	struct berth_request request = request_for(5, NULL);

	place(nodes, 2, &request);
	expect_cpus(1, 4);
	request.required = &(uint64_t){ 0x1 };
	place(nodes, 2, &request);
	expect_cpus(4, 1);
}
END_TEST

START_TEST(the_least_loaded_node_is_filled_first)
{
	struct berth_node nodes[] = { node_of(1, 5, 0), node_of(1, 4, 0) };
	struct berth_request request = request_for(5, NULL);

	nodes[0].specialised = &(uint64_t){ 0x10 };
	request.demand.flags = BERTH_LEAST_LOADED_NODE;
	place(nodes, 2, &request);
	expect_cpus(1, 4);
}
END_TEST

START_TEST(spread_tasks_fill_a_core_before_they_take_another)
{
	struct berth_node nodes[] = { node_of(1, 4, 0), node_of(1, 4, 0) };
	struct berth_request request = request_for(3, NULL);

	nodes[1].threads = 2;
	request.flags = BERTH_SPREAD_TASKS;
	request.wanted_nodes = 2;
	place(nodes, 2, &request);
	expect_cpus(1, 2);
}
END_TEST

START_TEST(a_floor_of_cpus_takes_no_more_sockets_than_it_needs)
{
	struct berth_node node = node_of(4, 4, 0);
	struct berth_request request = request_for(1, NULL);

	request.demand.grain = BERTH_BY_SOCKET;
	for (uint32_t floor = 1; floor <= 16; floor++) {
		request.demand.min_cpus = floor;
		ck_assert(place(&node, 1, &request));
		ck_assert_uint_eq(decision.allocation.shares->cpus, (floor + 3) / 4 * 4);
	}
}
END_TEST

static void give_gpus(struct berth_node nodes[2])
{
	static const struct berth_slot gpus[] = { { GPU_ON(0) }, { GPU_ON(1) } };

	nodes[0].slots = nodes[1].slots = gpus;
	nodes[0].slot_count = nodes[1].slot_count = 2;
}

START_TEST(tasks_beyond_the_quotas_are_not_held_to_the_sockets_of_their_gpus)
{
	struct berth_node nodes[] = { node_of(2, 8, 0), node_of(2, 8, 0) };
	struct berth_request request =
		request_for(4, &(struct berth_gres){ .name = GPU, .per_job = 2 });

	give_gpus(nodes);
	request.demand.grain = BERTH_BY_SOCKET;
	request.min_nodes = request.max_nodes = 2;
	place(nodes, 2, &request);
	expect_cpus(8, 16);
}
END_TEST

START_TEST(bound_tasks_with_a_limit_for_each_core_bring_cores_for_all_on_each_node)
{
	struct berth_node nodes[] = { node_of(2, 4, 0), node_of(2, 4, 0) };
	struct berth_request request =
		request_for(2, &(struct berth_gres){ .name = GPU, .per_node = 1 });

	give_gpus(nodes);
	request.flags = BERTH_FILL_BOUND_CORES;
	request.demand.flags = BERTH_ENFORCE_BINDING;
	request.min_nodes = request.max_nodes = 2;
	place(nodes, 2, &request);
	expect_cpus(1, 1);
	request.demand.tasks_per_core = 1;
	place(nodes, 2, &request);
	expect_cpus(2, 2);
}
END_TEST

START_TEST(gpus_by_task_leave_the_last_node_a_core_though_the_first_has_no_threads)
{
	struct berth_slot gpus[] = { { GPU_ON(0) }, { GPU_ON(0) }, { GPU_ON(0) } };
	struct berth_node nodes[] = { node_of(1, 2, 0), node_of(1, 4, 0), node_of(1, 4, 0) };
	struct berth_gres gres = { .name = GPU, .per_task = 1, .per_job = 6 };
	struct berth_request request = request_for(6, &gres);

	for (int i = 0; i < 3; i++) {
		nodes[i].slots = gpus;
		nodes[i].slot_count = 3;
		nodes[i].threads = i ? 2 : 1;
	}
	request.min_nodes = request.max_nodes = 3;
	place(nodes, 3, &request);
	expect_cpus(2, 2);
}
END_TEST

void add_tests(TCase *tcase)
{
	tcase_add_test(tcase,
		       gpus_by_task_leave_the_last_node_a_core_though_the_first_has_no_threads);
	tcase_add_test(tcase, named_nodes_are_filled_first_and_then_the_lightest);
	tcase_add_test(tcase, the_least_loaded_node_is_filled_first);
	tcase_add_test(tcase, spread_tasks_fill_a_core_before_they_take_another);
	tcase_add_test(tcase, a_floor_of_cpus_takes_no_more_sockets_than_it_needs);
	tcase_add_test(tcase, tasks_beyond_the_quotas_are_not_held_to_the_sockets_of_their_gpus);
	tcase_add_test(tcase,
		       bound_tasks_with_a_limit_for_each_core_bring_cores_for_all_on_each_node);
	tcase_add_test(tcase, a_small_required_node_calls_for_a_large_partner);
	tcase_add_test(tcase, a_smaller_size_calls_for_larger_nodes);
	tcase_add_test(tcase, a_node_whose_gpus_lack_cores_does_not_block_others);
	tcase_add_test(tcase, a_node_with_memory_for_too_few_sockets_does_not_block_others);
	tcase_add_test(tcase, a_whole_socket_with_restricted_cores_needs_a_gpu);
	tcase_add_test(tcase, bound_shards_lie_beside_each_socket_used);
	tcase_add_test(tcase, the_last_node_of_a_bound_job_may_have_fewer_tasks);
	tcase_add_test(tcase, each_type_of_gpu_serves_the_socket_that_it_brought);
	tcase_add_test(tcase, one_job_cannot_have_a_gpu_both_whole_and_shared);
	tcase_add_test(tcase, nodes_rich_in_cores_are_mixed_with_nodes_rich_in_gpus);
	tcase_add_test(tcase, a_limit_on_switches_prefers_nodes_to_cores_that_are_not_needed);
	tcase_add_test(tcase, a_floor_of_cpus_leaves_each_socket_its_limit_of_tasks);
	tcase_add_test(tcase, a_gpu_near_several_sockets_brings_the_cores_of_all);
	tcase_add_test(tcase, gpus_near_the_same_sockets_count_for_one_each);
	tcase_add_test(tcase, a_count_for_each_socket_grows_with_the_sockets_needed);
	tcase_add_test(tcase, a_gpu_beyond_the_counts_by_socket_unlocks_nothing);
	tcase_add_test(tcase, each_share_unlocks_restricted_cores_on_any_socket);
	tcase_add_test(tcase, two_totals_are_split_together);
	tcase_add_test(tcase, searching_the_devices_of_many_nodes_has_one_budget);
	tcase_add_test(tcase, a_block_is_chosen_for_what_its_nodes_do_with_few_gpus);
	tcase_add_test(tcase, a_wide_job_takes_the_nodes_that_its_gpus_call_for);
	tcase_add_test(tcase, a_node_with_hundreds_of_victims_is_not_the_cheapest);
	tcase_add_test(tcase, an_overlay_of_cores_holds_on_just_its_nodes);
}
