/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Fails each allocation of a random history in turn. The loop index is the seed.
 *
 * Every call goes to two clusters: the world's, which always gets memory, and the subject. At each
 * allocation by the subject the process forks. The child fails that allocation, goes on for a few
 * steps and looks for leaks; the parent waits for it, and then lets the allocation succeed.
 */
#include "asking.h"

#include <berth/explain.h>
#include <berth/overlay.h>

#include <sys/wait.h>
#include <unistd.h>

#define SHORT_SEEDS 8
#define SHORT_STEPS 100
#define LONG_SEEDS 2
#define LONG_STEPS 4000
#define STEPS_AFTER_FAILURE 8
#define REMEDIES 2

/* Tables and chunks are at least so large. Only a long history makes them grow. */
#define LARGE 16384

static struct {
	bool watching; /* a call on the subject is under way */
	size_t least;  /* smaller allocations never fail */
	bool persists; /* after one allocation, the rest of the call's fail too */
	bool is_child;
	bool failed; /* in this call */
	long live, forks;
} heap;

static struct berth_cluster *subject;

static bool must_fail(size_t size)
{
	int status;

	if (!heap.watching || heap.is_child)
		return heap.watching && heap.failed && heap.persists;
	if (size < heap.least)
		return false;
	heap.watching = false;

	pid_t child = fork();

	REQUIRE(child >= 0);
	if (child) {
		REQUIRE(waitpid(child, &status, 0) == child);
		if (status)
			ck_abort_msg("failing allocation %ld, of %zu bytes, gave status %#x",
				     heap.forks, size, status);
		heap.forks++;
	}
	heap.watching = true;
	heap.is_child = heap.failed = !child;
	return heap.failed;
}

static void *counted(void *memory)
{
	heap.live += heap.watching && memory;
	return memory;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
void *__real_malloc(size_t size), *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size), *__wrap_realloc(void *old, size_t size);
void *__wrap_reallocarray(void *old, size_t count, size_t size);
void __real_free(void *memory), __wrap_free(void *memory);

void *__wrap_malloc(size_t size)
{
	return must_fail(size) ? NULL : counted(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size)
{
	return must_fail(count * size) ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *old, size_t size)
{
	if (must_fail(size))
		return NULL;
	return old ? __real_realloc(old, size) : counted(__real_realloc(NULL, size));
}

void *__wrap_reallocarray(void *old, size_t count, size_t size)
{
	return __wrap_realloc(old, count * size);
}

void __wrap_free(void *memory)
{
	heap.live -= heap.watching && memory;
	__real_free(memory);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* The subject has the same record of jobs as the world's cluster. */
static void check_records(struct world *world)
{
	REQUIRE(berth_cluster_job_count(subject) == berth_cluster_job_count(world->cluster));
	for (uint32_t node = 0; node < world->machine.node_count; node++) {
		if (!world->nodes[node])
			continue;

		struct berth_usage usage = berth_cluster_usage(subject, node);
		struct berth_usage expected = berth_cluster_usage(world->cluster, node);

		REQUIRE(usage.jobs == expected.jobs && usage.cores == expected.cores &&
			usage.memory == expected.memory);
		for (uint32_t i = 0; i < usage.jobs; i++)
			REQUIRE(berth_cluster_job_on(subject, node, i) ==
				berth_cluster_job_on(world->cluster, node, i));
	}
}

/* A call may give up only if an allocation failed, and must then have changed no record. */
static bool must_retry(struct world *world, bool gave_up)
{
	bool failed = heap.failed;

	heap.watching = heap.failed = false;
	REQUIRE(failed || !gave_up);
	if (gave_up && subject)
		check_records(world);
	return gave_up;
}

/* Makes a call on the subject, and again if it gives up. The world's cluster must come second. */
#define ON_SUBJECT(gives_up)          \
	do {                          \
		heap.watching = true; \
	} while (must_retry(world, gives_up))

static bool add(struct berth_cluster *cluster, const struct world *world, const struct job *job)
{
	struct berth_share shares[MAX_NODES];
	struct berth_allocation allocation = allocation_of(world, job, shares);

	return berth_cluster_add(cluster, &job->job, &allocation);
}

/* The decision is that of the world's cluster. */
static bool decide(struct world *world, const struct berth_query *query,
		   struct berth_decision *decision)
{
	enum berth_status status;

	ON_SUBJECT((status = berth_decide(subject, query, decision)) == BERTH_NO_MEMORY);

	uint64_t digest = digest_of(world, query, decision);

	REQUIRE(berth_decide(world->cluster, query, decision) == status);
	REQUIRE(digest_of(world, query, decision) == digest);
	return status == BERTH_OK;
}

static void start_job(struct world *world, struct job *job, struct ask *ask)
{
	struct berth_decision decision;

	/* It has no way to say that it gave up, but then it has learnt nothing. */
	ON_SUBJECT((berth_learn(subject, &ask->request, ask->candidates), heap.failed));
	berth_learn(world->cluster, &ask->request, ask->candidates);
	if (!decide(world, &ask->query, &decision))
		return;
	/* This enters the job in the world's cluster, which must wait for the subject. */
	start(world, job, &ask->request, &decision.allocation);
	berth_cluster_remove(world->cluster, job);
	ON_SUBJECT(!add(subject, world, job));
	REQUIRE(add(world->cluster, world, job));
}

static void change_job(struct world *world, struct job *job)
{
	if (one_in(world, 2)) {
		ON_SUBJECT(!berth_cluster_remove(subject, job));
		stop(world, job);
		return;
	}
	job->job.end = random_end(world, job);
	ON_SUBJECT(!add(subject, world, job));
	REQUIRE(add(world->cluster, world, job));
}

static void explain_refusal(struct world *world, const struct berth_query *query)
{
	struct berth_remedy remedies[REMEDIES], expected[REMEDIES];
	struct berth_remedy_search search = { .room = REMEDIES, .remedies = expected };
	struct berth_obstacle obstacle, known;
	enum berth_status status, known_status = berth_find_obstacle(world->cluster, query, &known);
	uint32_t count = berth_find_remedies(world->cluster, query, &search);
	uint32_t found;

	ON_SUBJECT((status = berth_find_obstacle(subject, query, &obstacle)) == BERTH_NO_MEMORY);
	REQUIRE(status == known_status);
	REQUIRE(obstacle.aspect == known.aspect && obstacle.total == known.total &&
		obstacle.tasks_after == known.tasks_after);
	search.remedies = remedies;
	ON_SUBJECT(!(found = berth_find_remedies(subject, query, &search)) && count);
	REQUIRE(found == count);
	for (uint32_t i = 0; i < count; i++) {
		const struct berth_request *a = &remedies[i].request, *b = &expected[i].request;

		REQUIRE(!memcmp(&a->demand, &b->demand, sizeof(a->demand)));
		REQUIRE(!memcmp(a->gres, b->gres, a->gres_count * sizeof(*a->gres)));
		REQUIRE(a->tasks == b->tasks && a->min_nodes == b->min_nodes &&
			a->max_nodes == b->max_nodes && a->flags == b->flags);
	}
}

static void find_vacancy(struct world *world, uint32_t node)
{
	struct berth_vacancy vacancy, expected;

	if (!world->nodes[node])
		return;
	ON_SUBJECT(!berth_find_vacancy(subject, node, &vacancy));
	REQUIRE(berth_find_vacancy(world->cluster, node, &expected));
	REQUIRE(!memcmp(&vacancy, &expected, sizeof(vacancy)));
}

static void take_step(struct world *world)
{
	struct job *job = &world->jobs[below(world, MAX_JOBS)];
	struct berth_decision decision;
	struct ask ask;

	ask_anything(world, &ask);
	if (job->running)
		change_job(world, job);
	else
		start_job(world, job, &ask);
	if (one_in(world, 8))
		ON_SUBJECT((berth_cluster_prepare(subject), false));
	if (one_in(world, 4))
		find_vacancy(world, below(world, world->machine.node_count));
	if (one_in(world, 30))
		explain_refusal(world, &ask.query);
	if (one_in(world, 8)) {
		set_preemptees(world);
		ON_SUBJECT(
			!berth_set_preemptees(subject, world->preemptees, world->preemptee_count));
	}
	/* Bound totals call for splits, which allocate. */
	if (ask.request.gres_count && ask.gres[0].per_job)
		ask.request.demand.flags |= BERTH_ENFORCE_BINDING;
	ask.query.question = below(world, 3);
	ask.query.may_evict = ask.query.name_victims = one_in(world, 2);
	decide(world, &ask.query, &decision);
}

static void live_through(struct world *world, int steps)
{
	struct berth_core_array *cores;

	subject = NULL;
	heap.live = heap.forks = 0;
	ON_SUBJECT(!(subject = berth_cluster_create(&world->machine)));
	ON_SUBJECT(!berth_cluster_add_network(subject, 1, &world->machine));
	REQUIRE(berth_cluster_add_network(world->cluster, 1, &world->machine));
	ON_SUBJECT(!(cores = berth_cluster_core_array(subject)));
	ON_SUBJECT((berth_core_array_destroy(cores), false));
	for (int after = 0; heap.is_child ? after++ < STEPS_AFTER_FAILURE : steps--;)
		take_step(world);
	check_records(world);
	ON_SUBJECT((berth_cluster_destroy(subject), false));
	REQUIRE(!heap.live);
	if (heap.is_child)
		_exit(EXIT_SUCCESS);
	REQUIRE(heap.forks);
	world_destroy(world);
}

START_TEST(any_allocation_may_fail)
{
	heap.least = 0;
	heap.persists = _i / 4 % 2;
	live_through(world_create(_i, _i % 4), SHORT_STEPS);
}
END_TEST

START_TEST(a_table_may_fail_to_grow)
{
	uint64_t seed = (uint64_t)_i << 32;
	struct world *world = world_create(seed, BERTH_FLAT);

	/* Only many nodes come to be in enough states. */
	while (world->machine.node_count < MAX_NODES / 2) {
		world_destroy(world);
		world = world_create(++seed, BERTH_FLAT);
	}
	heap.least = LARGE;
	heap.persists = _i % 2;
	live_through(world, LONG_STEPS);
}
END_TEST

void add_tests(TCase *tcase)
{
	tcase_set_timeout(tcase, 120);
	tcase_add_loop_test(tcase, any_allocation_may_fail, 0, seeds(SHORT_SEEDS));
	tcase_add_loop_test(tcase, a_table_may_fail_to_grow, 0, seeds(LONG_SEEDS));
}
