/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where GPUs decide the cores, against trying every set of GPUs on every set of nodes. */
#include "asking.h"
#include "vacancy.h"

#define SEEDS 200
#define STEPS 300
#define MOST_CANDIDATES 5

struct question {
	struct ask ask;
	uint32_t count;
	bool required[MOST_CANDIDATES];
	uint32_t tasks[MOST_CANDIDATES][MAX_GPUS + 1]; /* the most, by the number of GPUs */
};

static uint32_t sockets_beside(const struct berth_node *node, uint32_t gpu)
{
	uint32_t sockets = 0;

	for (uint32_t s = 0; s < node->sockets; s++)
		sockets |= beside(node, gpu, s) << s;
	return sockets;
}

static uint32_t cores_on(const struct berth_node *node, const uint64_t *cores, uint32_t sockets)
{
	uint32_t sum = 0;

	for (uint32_t s = 0; s < node->sockets; s++)
		sum += sockets >> s & 1 ? on_socket(node, cores, s) : 0;
	return sum;
}

/* A greatest flow from GPUs to the restricted cores beside them, which is the smallest cut. */
static uint32_t unlocked_by(const struct berth_node *node, const uint64_t *kept, uint32_t set)
{
	uint32_t least = UINT32_MAX;

	for (uint32_t full = 0; full < 1U << node->sockets; full++) {
		uint32_t cut = cores_on(node, kept, full);

		for (uint32_t i = 0; i < MAX_GPUS; i++)
			if (set >> i & 1 && sockets_beside(node, i) & ~full)
				cut += node->cores_per_gpu;
		least = cut < least ? cut : least;
	}
	return least;
}

/* The cores that come with the GPUs in `set`; 0 if binding forbids them. */
static uint32_t cores_with(const struct berth_node *node, const struct vacancy *vacancy,
			   uint32_t set, bool bound)
{
	uint64_t kept[CORE_WORDS] = { 0 };
	uint32_t sockets = bound ? 0 : UINT32_MAX;

	if (node->restricted)
		berth_bits_and(kept, vacancy->cores, node->restricted, cores_of(node));
	for (uint32_t i = 0; bound && i < MAX_GPUS; i++) {
		if (!(set >> i & 1))
			continue;
		if (!cores_on(node, vacancy->cores, sockets_beside(node, i)))
			return 0;
		sockets |= sockets_beside(node, i);
	}
	return cores_on(node, vacancy->cores, sockets) - cores_on(node, kept, sockets) +
	       unlocked_by(node, kept, set);
}

static void add_candidate(const struct world *world, struct question *question, uint32_t index)
{
	const struct berth_demand *demand = &question->ask.request.demand;
	const struct berth_node *node = world->nodes[index];
	struct vacancy vacancy = vacancy_of(world, &as_now, &question->ask.query, index);
	uint32_t *most = question->tasks[question->count];
	uint32_t open = 0;

	question->required[question->count++] = berth_bits_test(question->ask.required, index);
	for (uint32_t i = 0; i < node->slot_count; i++)
		open |= (node->slots[i].name == GPU && vacancy.slots[i]) << i;
	for (uint32_t set = open; set && !vacancy.barred; set = (set - 1) & open) {
		uint32_t gpus = __builtin_popcount(set);
		uint32_t tasks =
			cores_with(node, &vacancy, set, demand->flags & BERTH_ENFORCE_BINDING) *
			node->threads / demand->cpus_per_task;

		most[gpus] = tasks > most[gpus] ? tasks : most[gpus];
	}
}

/* The tasks that a candidate holds with that many GPUs; 0 if the request rules them out. */
static uint32_t tasks_with(const struct question *question, uint32_t candidate, uint32_t gpus)
{
	const struct berth_gres *gres = question->ask.gres;
	uint32_t tasks = question->tasks[candidate][gpus];

	if (gres->per_task)
		return gpus % gres->per_task || tasks < gpus / gres->per_task
			       ? 0
			       : gpus / gres->per_task;
	return gres->per_node && gres->per_node != gpus ? 0 : tasks;
}

/* Each digit of `code` is the number of GPUs on one candidate. */
static bool fits_as(const struct question *question, uint32_t code)
{
	const struct berth_request *request = &question->ask.request;
	uint32_t nodes = 0;
	uint32_t tasks = 0;
	uint32_t total = 0;

	for (uint32_t i = 0; i < question->count; i++, code /= MAX_GPUS + 1) {
		uint32_t gpus = code % (MAX_GPUS + 1);

		if (gpus ? !tasks_with(question, i, gpus) : question->required[i])
			return false;
		nodes += gpus > 0;
		tasks += tasks_with(question, i, gpus);
		total += gpus;
	}
	return request->min_nodes <= nodes && nodes <= request->max_nodes &&
	       tasks >= request->tasks &&
	       (!request->gres->per_job || total == request->gres->per_job);
}

static bool fits_by_search(const struct question *question)
{
	uint32_t codes = 1;

	for (uint32_t i = 0; i < question->count; i++)
		codes *= MAX_GPUS + 1;
	for (uint32_t code = 0; code < codes; code++)
		if (fits_as(question, code))
			return true;
	return false;
}

static void ask_for_gpus(struct world *world, struct question *question)
{
	struct ask *ask = &question->ask;
	struct berth_request *request = &ask->request;
	uint32_t nodes = 1 + below(world, 3);

	*question = (struct question){ 0 };
	ask->query = (struct berth_query){ .request = request, .candidates = ask->candidates };
	*request = (struct berth_request){
		.demand = { .flags = flag_if(world, 2, BERTH_ENFORCE_BINDING),
			    .grain = BERTH_BY_CORE },
		.partition = { .id = 1, .depth = 1 },
		.min_nodes = nodes,
		.gres_count = 1,
		.gres = ask->gres,
	};
	request->max_nodes = nodes + maybe(world, 2, 3);
	request->demand.cpus_per_task = 1 + maybe(world, 2, nodes == 1 ? 16 : 4);
	request->tasks =
		request->max_nodes + below(world, 1 + 16 * nodes / request->demand.cpus_per_task);
	ask->gres->name = GPU;
	if (one_in(world, 2))
		ask->gres->per_job = request->max_nodes + below(world, 2 * nodes);
	else if (one_in(world, 3))
		ask->gres->per_task = 1 + below(world, 2);
	else
		ask->gres->per_node = 1 + below(world, 3);
	if (ask->gres->per_task)
		request->tasks = request->max_nodes + below(world, 3);
	for (int i = 0; i < MOST_CANDIDATES; i++) {
		uint32_t index = below(world, world->machine.node_count);

		if (!world->nodes[index] || berth_bits_test(ask->candidates, index))
			continue;
		berth_bits_set(ask->candidates, index);
		if (!request->required && one_in(world, 10)) {
			request->required = ask->required;
			berth_bits_set(ask->required, index);
		}
		add_candidate(world, question, index);
	}
}

START_TEST(a_job_fits_if_any_gpus_bring_its_cores)
{
	struct world *world = world_create(_i, BERTH_FLAT);
	struct question question;

	if (_i % 2)
		widen_all_gpus(world);
	for (int step = 0; step < STEPS; step++) {
		if (one_in(world, 3))
			random_event(world);
		ask_for_gpus(world, &question);
		REQUIRE(says_yes(world->cluster, &question.ask.query) == fits_by_search(&question));
	}
	world_destroy(world);
}
END_TEST

static bool is_searched_in_full(const struct berth_request *request, bool overlapping)
{
	const struct berth_gres *gres = request->gres;

	/* Tasks are dealt with no regard to the GPUs that a floor of CPUs calls for. */
	if (!request->gres_count || (gres->per_task && request->demand.min_cpus))
		return false;
	/* Nor is every way tried to give a job more than its total, or to group GPUs by socket. */
	if (gres->per_job)
		return request->max_nodes && request->max_nodes <= gres->per_job;
	return !(gres->per_socket && overlapping);
}

/* Covers the options that the search above does not know. */
START_TEST(what_fits_beside_other_jobs_fits_without_them)
{
	struct world *world = world_create(_i, BERTH_FLAT);
	struct ask ask;

	if (_i % 2)
		widen_all_gpus(world);
	for (int step = 0; step < STEPS; step++) {
		random_event(world);
		ask_anything(world, &ask);
		ask.request.flags &= ~BERTH_CONTIGUOUS;
		ask.request.demand.flags |= flag_if(world, 2, BERTH_ENFORCE_BINDING);
		if (!is_searched_in_full(&ask.request, _i % 2) ||
		    !says_yes(world->cluster, &ask.query))
			continue;
		ask.query.question = BERTH_EVER;
		REQUIRE(says_yes(world->cluster, &ask.query));
	}
	world_destroy(world);
}
END_TEST

void add_tests(TCase *tcase)
{
	tcase_set_timeout(tcase, 60);
	tcase_add_loop_test(tcase, a_job_fits_if_any_gpus_bring_its_cores, 0, seeds(SEEDS));
	tcase_add_loop_test(tcase, what_fits_beside_other_jobs_fits_without_them, 0, seeds(SEEDS));
}
