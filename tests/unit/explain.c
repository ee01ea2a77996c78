/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Explanations on random clusters, against plain counting and against berth_decide() itself. */
#include <berth/bitstring.h>
#include <berth/explain.h>

#include "support.h"

#define NODES 6
#define SOCKET_CORES 8
#define CORES (2 * SOCKET_CORES)
#define GPUS 4
#define GPU 7
#define MEMORY 64

/* What is taken on each node. Two GPUs sit beside each socket. */
struct world {
	uint32_t nodes;
	uint64_t specialised;
	uint64_t cores[NODES], memory[NODES], gpus[NODES][GPUS];
	uint64_t all;
	struct berth_slot slots[GPUS];
	struct berth_cluster *cluster;
};

static bool describe(void *context, uint32_t index, struct berth_node *node)
{
	struct world *world = context;

	(void)index;
	*node = (struct berth_node){
		.memory = MEMORY,
		.boards = 1,
		.sockets = 2,
		.cores_per_socket = SOCKET_CORES,
		.threads = 1,
		.slot_count = GPUS,
		.specialised = world->specialised ? &world->specialised : NULL,
		.slots = world->slots,
	};
	return true;
}

static void build(struct world *world)
{
	for (uint16_t i = 0; i < GPUS; i++)
		world->slots[i] = (struct berth_slot){ .capacity = 1,
						       .name = GPU,
						       .device = i,
						       .twin = BERTH_NONE,
						       .first_socket = i / 2,
						       .last_socket = i / 2,
						       .flags = BERTH_SLOT_GPU };
	world->all = (UINT64_C(1) << world->nodes) - 1;
	world->cluster = berth_cluster_create(&(struct berth_machine){
		.node_count = world->nodes, .describe = describe, .context = world });
	ck_assert(world->cluster);
	for (uint32_t node = 0; node < world->nodes; node++) {
		struct berth_share share = { .node = node,
					     .memory = world->memory[node],
					     .cores = &world->cores[node],
					     .slots = world->gpus[node] };
		struct berth_job job = { .key = &world->cores[node],
					 .partition = { .id = 1, .depth = 1 } };

		if (world->cores[node])
			ck_assert(berth_cluster_add(world->cluster, &job,
						    &(struct berth_allocation){ 1, &share }));
	}
}

static void build_at_random(struct world *world, uint64_t *seed)
{
	*world = (struct world){ .nodes = NODES, .specialised = random_below(seed, 3) ? 0 : 0x101 };
	for (uint32_t node = 0; node < NODES; node++) {
		for (uint32_t socket = 0; socket < 2; socket++) {
			uint32_t taken =
				random_below(seed, 3) ? random_below(seed, 9) : SOCKET_CORES;

			world->cores[node] |= ((UINT64_C(1) << taken) - 1) << socket * SOCKET_CORES;
		}
		world->cores[node] &= random_below(seed, 5) ? ~world->specialised : 0;
		if (!world->cores[node])
			continue;
		world->memory[node] = random_below(seed, 6) ? random_below(seed, MEMORY) : MEMORY;
		for (uint32_t i = 0; i < GPUS; i++)
			world->gpus[node][i] = random_below(seed, 3) == 0;
	}
	build(world);
}

static uint32_t free_cores(const struct world *world, uint32_t node, uint64_t among)
{
	return __builtin_popcountll(among & ~world->cores[node] & ~world->specialised);
}

static uint32_t free_gpus(const struct world *world, uint32_t node)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < GPUS; i++)
		count += !world->gpus[node][i];
	return count;
}

static struct berth_request plain_request(uint32_t nodes)
{
	return (struct berth_request){
		.demand = { .cpus_per_task = 1, .grain = BERTH_BY_CORE, .memory = 1 },
		.partition = { .id = 1, .depth = 1 },
		.min_nodes = nodes,
		.max_nodes = nodes,
	};
}

static struct berth_query query_for(const struct world *world, const struct berth_request *request)
{
	return (struct berth_query){ .request = request, .candidates = &world->all };
}

static bool fits(const struct world *world, const struct berth_request *request)
{
	struct berth_query query = query_for(world, request);
	struct berth_decision decision;

	return berth_decide(world->cluster, &query, &decision) == BERTH_OK;
}

START_TEST(vacancy_agrees_with_counting)
{
	uint64_t seed = _i;
	struct world world;

	build_at_random(&world, &seed);
	for (uint32_t node = 0; node < NODES; node++) {
		struct berth_vacancy vacancy;
		uint32_t cores = free_cores(&world, node, 0xffff);
		uint64_t memory = MEMORY - world.memory[node];
		uint32_t stranded = 0;

		for (uint32_t i = 0; i < GPUS; i++)
			stranded += !world.gpus[node][i] &&
				    (!memory || !free_cores(&world, node, i < 2 ? 0xff : 0xff00));
		ck_assert(berth_find_vacancy(world.cluster, node, &vacancy));
		ck_assert_uint_eq(vacancy.cores.total - vacancy.cores.used, cores);
		ck_assert_uint_eq(vacancy.cores.stranded, memory ? 0 : cores);
		ck_assert_uint_eq(vacancy.memory.used, world.memory[node]);
		ck_assert_uint_eq(vacancy.memory.stranded, cores ? 0 : memory);
		ck_assert_uint_eq(vacancy.gpus.total - vacancy.gpus.used, free_gpus(&world, node));
		ck_assert_uint_eq(vacancy.gpus.stranded, stranded);
	}
	berth_cluster_destroy(world.cluster);
}
END_TEST

static void withhold_cores(void *context, uint32_t node, uint64_t *cores, uint64_t *slots)
{
	(void)node;
	(void)slots;
	*cores |= *(const uint64_t *)context;
}

START_TEST(the_most_gres_is_what_a_job_is_given)
{
	uint64_t seed = _i;
	struct world world;
	uint64_t reserved = random_below(&seed, 2) ? random_below(&seed, 1 << CORES) : 0;
	struct berth_gres gres = { .name = GPU,
				   .cpus_each = random_below(&seed, 5),
				   .memory_each = 8 * random_below(&seed, 3) };
	struct berth_request request = plain_request(1);

	build_at_random(&world, &seed);
	request.gres = &gres;
	request.gres_count = 1;
	request.demand.flags = (random_below(&seed, 2) ? BERTH_ENFORCE_BINDING : 0) |
			       (random_below(&seed, 6) ? 0 : BERTH_WHOLE_NODE);
	request.demand.partition_cpus = random_below(&seed, 4) ? 0 : 10;
	for (uint32_t node = 0; node < NODES; node++) {
		uint64_t only = UINT64_C(1) << node, most = GPUS, cores, slots[GPUS];
		struct berth_query query = { .request = &request,
					     .candidates = &only,
					     .overlay = { &only, withhold_cores, &reserved } };
		struct berth_decision decision;

		ck_assert(berth_find_most_gres(world.cluster, &query, node, &most));
		for (gres.per_node = 1; gres.per_node <= GPUS; gres.per_node++)
			ck_assert_int_eq(berth_decide(world.cluster, &query, &decision) == BERTH_OK,
					 gres.per_node <= most);
		berth_find_unused(world.cluster, node, &cores, slots);
		ck_assert_uint_eq(cores, 0xffff & ~world.cores[node] & ~world.specialised);
		for (uint32_t i = 0; i < GPUS; i++)
			ck_assert_uint_eq(slots[i], !world.gpus[node][i]);
	}
	berth_cluster_destroy(world.cluster);
}
END_TEST

START_TEST(obstacle_agrees_with_counting)
{
	uint64_t seed = _i;
	struct world world;
	struct berth_obstacle obstacle;
	struct berth_gres gres = { .name = GPU, .per_node = 1 + random_below(&seed, GPUS) };
	struct berth_request request = plain_request(1 + random_below(&seed, 3));
	struct berth_query query = query_for(&world, &request);
	uint32_t passed[] = { NODES, 0, 0, 0 }; /* by aspect, up to memory */
	uint32_t aspect = 0;

	build_at_random(&world, &seed);
	request.gres = &gres;
	request.gres_count = 1;
	request.demand.cpus_per_task = 1 + random_below(&seed, 10);
	request.demand.memory = 1 + random_below(&seed, MEMORY);
	for (uint32_t node = 0; node < NODES; node++) {
		uint32_t cores = free_cores(&world, node, 0xffff);
		bool passes = cores && free_gpus(&world, node) >= gres.per_node;

		passed[BERTH_ASPECT_GRES] += passes;
		passed[BERTH_ASPECT_CPUS] += passes &= cores >= request.demand.cpus_per_task;
		passed[BERTH_ASPECT_MEMORY] +=
			passes && MEMORY - world.memory[node] >= request.demand.memory;
	}
	while (aspect <= BERTH_ASPECT_MEMORY && passed[aspect] >= request.min_nodes)
		aspect++;
	ck_assert_int_eq(berth_find_obstacle(world.cluster, &query, &obstacle),
			 aspect > BERTH_ASPECT_MEMORY ? BERTH_OK : BERTH_NO_ROOM);
	if (aspect && aspect <= BERTH_ASPECT_MEMORY) {
		ck_assert_int_eq(obstacle.aspect, aspect);
		ck_assert_uint_eq(obstacle.nodes_before, passed[aspect - 1]);
		ck_assert_uint_eq(obstacle.nodes_after, passed[aspect]);
	}
	berth_cluster_destroy(world.cluster);
}
END_TEST

static void ask_at_random(struct berth_request *request, struct berth_gres *gres, uint64_t *seed)
{
	uint64_t *counts[] = { &gres->per_node, &gres->per_job, &gres->per_task };

	*request = plain_request(1 + random_below(seed, 3));
	*gres = (struct berth_gres){ .name = GPU };
	*counts[random_below(seed, 3)] = request->min_nodes + random_below(seed, 3);
	request->gres = gres;
	request->gres_count = random_below(seed, 2);
	request->tasks = request->min_nodes + random_below(seed, 12);
	request->demand.cpus_per_task = 1 + random_below(seed, 4);
	request->demand.memory = 1 + random_below(seed, MEMORY + 8);
	request->demand.flags = (random_below(seed, 4) ? 0 : BERTH_WHOLE_NODE) |
				(random_below(seed, 2) ? 0 : BERTH_ENFORCE_BINDING);
	request->flags = random_below(seed, 4) ? 0 : BERTH_CONTIGUOUS;
}

/* One step back towards what was asked must not fit. */
static void check_least(const struct world *world, const struct berth_request *asked,
			const struct berth_request *remedy)
{
	struct berth_request more[] = { *remedy, *remedy, *remedy };

	for (size_t i = 0; i < 3 && remedy->gres_count && remedy->gres->per_job; i++)
		if (more[i].max_nodes > remedy->gres->per_job)
			more[i].max_nodes = remedy->gres->per_job;

	if (++more[0].demand.memory <= asked->demand.memory)
		ck_assert(!fits(world, &more[0]));
	if (++more[1].demand.cpus_per_task <= asked->demand.cpus_per_task)
		ck_assert(!fits(world, &more[1]));
	if (++more[2].tasks <= asked->tasks)
		ck_assert(!fits(world, &more[2]));
}

START_TEST(remedies_fit_and_are_least)
{
	uint64_t seed = _i;
	struct world world;
	struct berth_gres gres;
	struct berth_request request;
	struct berth_remedy remedies[16];
	struct berth_query query = query_for(&world, &request);

	build_at_random(&world, &seed);
	ask_at_random(&request, &gres, &seed);

	struct berth_request least = plain_request(1);
	struct berth_request leaner = request;
	uint32_t count = berth_find_remedies(
		world.cluster, &query,
		&(struct berth_remedy_search){ .room = 16, .remedies = remedies });
	bool memory_offered = false;

	least.gres = &(struct berth_gres){ .name = GPU, .per_node = 1 };
	least.gres_count = request.gres_count;
	if (fits(&world, &request))
		ck_assert_uint_eq(count, 0);
	else if (fits(&world, &least))
		ck_assert_uint_gt(count, 0);
	for (uint32_t i = 0; i < count; i++) {
		ck_assert(fits(&world, &remedies[i].request));
		check_least(&world, &request, &remedies[i].request);
		memory_offered |= remedies[i].request.demand.memory < request.demand.memory;
	}
	leaner.demand.memory = 1;
	if (count && fits(&world, &leaner))
		ck_assert(memory_offered);
	berth_cluster_destroy(world.cluster);
}
END_TEST

static bool is_within_limit(void *most_tasks, const struct berth_request *request)
{
	return request->tasks <= *(uint32_t *)most_tasks;
}

START_TEST(remedies_pass_the_callers_test)
{
	uint64_t seed = _i;
	uint32_t most_tasks = _i + 1;
	struct world world;
	struct berth_request request = plain_request(1);
	struct berth_remedy remedy;
	const struct berth_remedy_search search = { .room = 1, .remedies = &remedy };
	const struct berth_remedy_test test = { is_within_limit, &most_tasks };

	build_at_random(&world, &seed);
	request.tasks = 1000;
	ck_assert_uint_eq(berth_find_remedies_by(world.cluster, &request, &search, &test), 1);
	ck_assert_uint_eq(remedy.request.tasks, most_tasks);
	request.tasks = most_tasks;
	ck_assert_uint_eq(berth_find_remedies_by(world.cluster, &request, &search, &test), 0);
	berth_cluster_destroy(world.cluster);
}
END_TEST

START_TEST(specialised_cores_bind)
{
	struct world world = { .nodes = 1, .specialised = 0x101 };
	struct berth_request request = plain_request(1);
	struct berth_query query = query_for(&world, &request);
	struct berth_obstacle obstacle;
	struct berth_remedy remedy;

	build(&world);
	request.tasks = CORES;
	query.question = BERTH_EVER;
	ck_assert_int_eq(berth_find_obstacle(world.cluster, &query, &obstacle), BERTH_NO_ROOM);
	ck_assert_int_eq(obstacle.aspect, BERTH_ASPECT_CPUS);
	ck_assert_uint_eq(obstacle.most, 14);
	ck_assert(berth_find_remedies(
		world.cluster, &query,
		&(struct berth_remedy_search){ .room = 1, .remedies = &remedy }));
	ck_assert_uint_eq(remedy.request.tasks, 14);
	berth_cluster_destroy(world.cluster);
}
END_TEST

START_TEST(an_idle_gpu_is_out_of_reach)
{
	struct world world = { .nodes = 1, .cores = { 0xff }, .gpus = { { 1 } } };
	struct berth_request request = plain_request(1);
	struct berth_query query = query_for(&world, &request);
	struct berth_obstacle obstacle;

	build(&world);
	request.gres = &(struct berth_gres){ .name = GPU, .per_node = 3 };
	request.gres_count = 1;
	request.demand.flags = BERTH_ENFORCE_BINDING;
	ck_assert_int_eq(berth_find_obstacle(world.cluster, &query, &obstacle), BERTH_NO_ROOM);
	ck_assert_int_eq(obstacle.aspect, BERTH_ASPECT_BINDING);
	berth_cluster_destroy(world.cluster);
}
END_TEST

void add_tests(TCase *tcase)
{
	tcase_add_loop_test(tcase, vacancy_agrees_with_counting, 0, 100);
	tcase_add_loop_test(tcase, the_most_gres_is_what_a_job_is_given, 0, 300);
	tcase_add_loop_test(tcase, obstacle_agrees_with_counting, 0, 300);
	tcase_add_loop_test(tcase, remedies_fit_and_are_least, 0, 600);
	tcase_add_loop_test(tcase, remedies_pass_the_callers_test, 0, 20);
	tcase_add_test(tcase, specialised_cores_bind);
	tcase_add_test(tcase, an_idle_gpu_is_out_of_reach);
}
