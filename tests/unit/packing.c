/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <berth/packing.h>

#include "cons/cost/histogram.h"
#include "support.h"

#define ANY_KIND UINT64_MAX
#define JOB(...) (&(struct berth_footprint){ .classes = ANY_KIND, __VA_ARGS__ })
#define ROOM(...) (&(struct berth_free_resources){ __VA_ARGS__ })

static const struct berth_free_resources cpu_node = { .cpus = 16, .memory = 64000 };
static const struct berth_free_resources gpu_node = { .cpus = 32, .memory = 64000, .gpus = 8 };

static struct berth_packing *packing;
static struct berth_free_resources empty[2];

static void two_classes(struct berth_free_resources first, uint32_t firsts,
			struct berth_free_resources second, uint32_t seconds)
{
	empty[0] = first;
	empty[1] = second;
	empty[1].node_class = 1;
	packing = berth_packing_create(empty, (uint32_t[]){ firsts, seconds }, 2);
	ck_assert_ptr_nonnull(packing);
}

static void tear_down(void)
{
	berth_packing_destroy(packing);
	packing = NULL;
}

static void teach(const struct berth_footprint *footprint, int times)
{
	while (times--)
		berth_packing_learn(packing, footprint, 1);
}

static int64_t cost(const struct berth_free_resources *resources,
		    const struct berth_footprint *footprint)
{
	uint32_t device;

	return berth_packing_cost(packing, resources, footprint, &device);
}

static uint32_t device_for(const struct berth_free_resources *resources, uint32_t share)
{
	uint32_t device = UINT32_MAX;

	berth_packing_cost(packing, resources, JOB(.cpus = 1, .share = share), &device);
	return device;
}

#define assert_prefers(footprint, better, worse) \
	ck_assert_int_lt(cost(better, footprint), cost(worse, footprint))

/* Each of these holds with no history, after the job itself, and after many like it. */
static const int histories[] = { 0, 1, 10000 };

START_TEST(cpu_job_leaves_gpu_nodes_alone)
{
	const struct berth_footprint *job = JOB(.cpus = 16, .memory = 1000);
	struct berth_free_resources with_gpus = cpu_node;

	with_gpus.gpus = 4;
	two_classes(with_gpus, _i % 2 ? 1 : 100, cpu_node, 1);
	teach(job, histories[_i / 2]);
	assert_prefers(job, &empty[1], &empty[0]);
}
END_TEST

START_TEST(small_job_leaves_large_memory_alone)
{
	const struct berth_footprint *job = JOB(.cpus = 16, .memory = 8000);

	two_classes(*ROOM(.cpus = 16, .memory = 512000), 1, cpu_node, 1);
	teach(job, histories[_i]);
	assert_prefers(job, &empty[1], &empty[0]);
}
END_TEST

START_TEST(gpus_fill_a_used_node_first)
{
	const struct berth_footprint *job = JOB(.cpus = 4, .gpus = 2);

	two_classes(gpu_node, 2, cpu_node, 0);
	teach(JOB(.cpus = 12, .gpus = 6), histories[_i] > 0);
	teach(job, histories[_i]);
	assert_prefers(job, ROOM(.cpus = 20, .memory = 64000, .gpus = 2), &empty[0]);
}
END_TEST

START_TEST(cpus_fill_the_fullest_node_first)
{
	const struct berth_footprint *job = JOB(.cpus = 1);

	two_classes(cpu_node, 10000, gpu_node, 0);
	teach(job, histories[_i]);
	for (uint32_t cpus = 2; cpus < cpu_node.cpus; cpus++)
		assert_prefers(job, ROOM(.cpus = cpus, .memory = 64000),
			       ROOM(.cpus = cpus + 1, .memory = 64000));
}
END_TEST

START_TEST(rare_class_is_used_last)
{
	const struct berth_footprint *job = JOB(.cpus = 4, .gpus = 1);

	two_classes(gpu_node, 2, gpu_node, 50);
	teach(job, histories[_i]);
	assert_prefers(job, &empty[1], &empty[0]);
}
END_TEST

/* The job fits both nodes, and strands fewer GPUs on the second. */
static const struct stranding {
	struct berth_free_resources worse, better;
	struct berth_footprint job;
} strandings[] = {
#define NODE(c, m, g)                                   \
	{                                               \
		.cpus = (c), .memory = (m), .gpus = (g) \
	}
	{ NODE(24, 64000, 4), NODE(64, 64000, 4), { .cpus = 22, .memory = 2200, .gpus = 1 } },
	{ NODE(24, 0, 4), NODE(64, 0, 4), { .cpus = 22, .gpus = 1 } },
	{ NODE(24, 0, 4), NODE(48, 0, 4), { .cpus = 24, .gpus = 1 } },
	{ NODE(24, 0, 4), NODE(32, 0, 4), { .cpus = 22, .gpus = 1 } },
	{ NODE(24, 0, 4), NODE(64, 0, 4), { .cpus = 22, .gpus = 2 } },
	{ NODE(24, 0, 4), NODE(64, 0, 4), { .cpus = 22, .share = 250 } },
	{ NODE(24, 0, 4), NODE(64, 0, 4), { .cpus = 22 } },
	{ NODE(8, 32000, 2), NODE(128, 999000, 8), { .cpus = 8, .memory = 800, .gpus = 1 } },
	{ NODE(8, 32000, 1), NODE(128, 999000, 16), { .cpus = 8, .memory = 800 } },
	{ NODE(32, 96000, 4), NODE(32, 256000, 4), { .cpus = 1, .memory = 90000, .gpus = 1 } },
	{ NODE(32, 96000, 4), NODE(32, 256000, 4), { .cpus = 1, .memory = 90000 } },
	{ NODE(64, 96000, 4), NODE(24, 256000, 4), { .cpus = 4, .memory = 90000, .gpus = 1 } },
	{ NODE(24, 256000, 4), NODE(64, 96000, 4), { .cpus = 22, .memory = 9000, .gpus = 1 } },
	{ NODE(32, 0, 8), NODE(32, 0, 2), { .cpus = 32, .gpus = 1 } },
#undef NODE
};

#define STRANDINGS ((int)(sizeof(strandings) / sizeof(*strandings)))

/* Whichever class is the rare one, and however many such jobs came before. */
START_TEST(job_goes_where_it_strands_fewer_gpus)
{
	static const uint32_t counts[][2] = { { 1, 1 }, { 200, 1 }, { 1, 200 } };
	const struct stranding *row = &strandings[_i / 3];
	struct berth_footprint job = row->job;

	job.classes = ANY_KIND;
	two_classes(row->worse, counts[_i % 3][0], row->better, counts[_i % 3][1]);
	for (int jobs = 0; jobs < 10000; jobs++) {
		if (cost(&empty[1], &job) >= cost(&empty[0], &job))
			ck_abort_msg("strands more after %d jobs", jobs);
		teach(&job, 1);
	}
}
END_TEST

static void small_and_large(void)
{
	two_classes(*ROOM(.cpus = 24, .memory = 64000, .gpus = 4), 1,
		    *ROOM(.cpus = 64, .memory = 64000, .gpus = 4), 1);
}

START_TEST(job_that_strands_nothing_leaves_the_large_node_alone)
{
	const struct berth_footprint *jobs[] = { JOB(.cpus = 6, .gpus = 1),
						 JOB(.cpus = 24, .gpus = 4), JOB(.cpus = 2) };

	small_and_large();
	teach(jobs[_i], 1);
	assert_prefers(jobs[_i], &empty[0], &empty[1]);
}
END_TEST

START_TEST(empty_node_is_opened_rather_than_gpus_stranded)
{
	const struct berth_footprint *job = JOB(.cpus = 12, .gpus = _i % 2);

	two_classes(gpu_node, 2, cpu_node, 0);
	teach(job, histories[_i / 2]);
	assert_prefers(job, &empty[0], ROOM(.cpus = 12, .memory = 64000, .gpus = 3));
}
END_TEST

START_TEST(other_histories_strand_no_gpus)
{
	small_and_large();
	for (uint32_t i = 0; i < 2000; i++) {
		const struct berth_footprint *others[] = {
			JOB(.cpus = 1 + i % 64),
			JOB(.cpus = 12 + i % 53, .memory = i, .gpus = 1),
			JOB(.cpus = 1 + i % 6, .gpus = 1),
			JOB(.cpus = 8, .gpus = 4),
		};

		teach(others[_i], 1);
		assert_prefers(JOB(.cpus = 22, .gpus = 1), &empty[1], &empty[0]);
	}
}
END_TEST

START_TEST(large_node_is_kept_while_jobs_need_it)
{
	const struct berth_footprint *job = JOB(.cpus = 22, .gpus = 1);

	small_and_large();
	for (int i = 0; i < 200; i++) {
		teach(job, 1);
		teach(JOB(.cpus = 64, .gpus = 4), 1);
	}
	assert_prefers(job, &empty[0], &empty[1]);
	teach(job, 20000);
	assert_prefers(job, &empty[1], &empty[0]);
}
END_TEST

START_TEST(stranding_is_priced_by_the_gpu_until_jobs_teach)
{
	const struct berth_footprint *job = JOB(.cpus = 24, .gpus = 1);

	small_and_large();

	int64_t three = berth_packing_stranding(packing, &empty[0], job);
	int64_t one = berth_packing_stranding(packing, &empty[0], JOB(.cpus = 24, .gpus = 3));

	ck_assert_int_gt(one, 0);
	ck_assert_int_eq(three, 3 * one);
	ck_assert_int_eq(berth_packing_stranding(packing, &empty[1], job), 0);
	teach(JOB(.cpus = 2, .gpus = 1), 32);
	ck_assert_int_eq(berth_packing_stranding(packing, &empty[0], job), 0);
}
END_TEST

START_TEST(cores_and_memory_stay_beside_free_gpus)
{
	two_classes(gpu_node, 10, cpu_node, 0);
	teach(JOB(.cpus = 4, .memory = 8000, .gpus = 1), 100);
	assert_prefers(JOB(.cpus = 8), ROOM(.cpus = 20, .memory = 32000, .gpus = 2),
		       ROOM(.cpus = 8, .memory = 32000, .gpus = 2));
	assert_prefers(JOB(.cpus = 1, .memory = 16000),
		       ROOM(.cpus = 20, .memory = 40000, .gpus = 2),
		       ROOM(.cpus = 16, .memory = 16000, .gpus = 2));
}
END_TEST

START_TEST(class_in_demand_is_kept_until_demand_moves)
{
	const struct berth_footprint *easy = JOB(.cpus = 4, .gpus = 1);
	struct berth_footprint choosy = *easy;

	two_classes(gpu_node, 10, gpu_node, 10);
	choosy.classes = 1 << 0;
	teach(&choosy, 50000);
	assert_prefers(easy, &empty[1], &empty[0]);
	choosy.classes = 1 << 1;
	teach(&choosy, 10000);
	assert_prefers(easy, &empty[0], &empty[1]);
}
END_TEST

START_TEST(usual_shape_outlasts_a_flood_of_rare_ones)
{
	struct berth_footprint choosy = { .cpus = 4, .gpus = 1, .classes = 1 << 0 };

	two_classes(gpu_node, 10, gpu_node, 10);
	teach(&choosy, 1000);
	for (uint64_t i = 0; i < 4 * BERTH_HISTOGRAM_BINS; i++)
		teach(&(struct berth_footprint){ .cpus = 4, .gpus = 1, .classes = i << 2 | 3 }, 1);
	assert_prefers(JOB(.cpus = 4, .gpus = 1), &empty[1], &empty[0]);
}
END_TEST

START_TEST(share_leaves_a_part_that_is_of_use)
{
	struct berth_free_resources resources = { .cpus = 28, .gpus = 6, .partial_count = 2 };

	resources.partial[0] = 600;
	resources.partial[1] = 700;
	two_classes(gpu_node, 10, cpu_node, 0);
	ck_assert_uint_eq(device_for(&resources, 200), 0);
	teach(JOB(.cpus = 1, .share = 500), 100);
	ck_assert_uint_eq(device_for(&resources, 200), 1);
	ck_assert_uint_eq(device_for(&resources, 800), resources.partial_count);
}
END_TEST

START_TEST(impossible_requests_teach_nothing)
{
	const struct berth_footprint *job = JOB(.cpus = 4, .gpus = 1);

	two_classes(gpu_node, 10, cpu_node, 10);

	int64_t before = cost(&empty[0], job);

	teach(JOB(.cpus = UINT32_MAX, .memory = UINT64_MAX, .gpus = UINT32_MAX), 10);
	teach(JOB(.cpus = 1, .share = UINT32_MAX), 10);
	teach(&(struct berth_footprint){ .cpus = 1, .classes = 0 }, 50);
	ck_assert_int_eq(cost(&empty[0], job), before);
}
END_TEST

START_TEST(cluster_may_be_empty)
{
	packing = berth_packing_create(NULL, NULL, 0);
	teach(JOB(.cpus = 1), 10);
	tear_down();
	two_classes(*ROOM(.cpus = 0), 1, cpu_node, 0);
	teach(JOB(.cpus = 0), 10);
	ck_assert_int_ge(cost(&empty[0], JOB(.cpus = 0)), 0);
}
END_TEST

START_TEST(epochs_are_rare)
{
	two_classes(gpu_node, 10, cpu_node, 10);
	teach(JOB(.cpus = 1), 25600);
	ck_assert_uint_le(berth_packing_epoch(packing), 110);
}
END_TEST

START_TEST(close_amounts_share_a_shape)
{
	static struct berth_histogram histogram;
	const struct berth_histogram_bin *shape =
		berth_histogram_add(&histogram, JOB(.cpus = 32, .memory = 4096), 1);

	ck_assert_ptr_eq(berth_histogram_find(&histogram, JOB(.cpus = 29, .memory = 4000)), shape);
	ck_assert_ptr_null(berth_histogram_find(&histogram, JOB(.cpus = 33, .memory = 4096)));
	ck_assert_ptr_null(berth_histogram_find(&histogram, JOB(.cpus = 32, .memory = UINT64_MAX)));
	ck_assert_ptr_null(
		berth_histogram_find(&histogram, JOB(.cpus = 32, .memory = 4096, .gpus = 1)));
	ck_assert_ptr_null(
		berth_histogram_find(&histogram, JOB(.cpus = 32, .memory = 4096, .share = 1)));
}
END_TEST

static struct berth_free_resources random_resources(uint64_t *seed,
						    const struct berth_free_resources *capacity)
{
	struct berth_free_resources resources = { .node_class = capacity->node_class };

	resources.cpus = 1 + random_below(seed, capacity->cpus);
	resources.memory = random_below(seed, (uint32_t)capacity->memory + 1);
	resources.gpus = random_below(seed, capacity->gpus + 1);
	while (resources.gpus + resources.partial_count < capacity->gpus &&
	       resources.partial_count < BERTH_PACKING_DEVICES && random_below(seed, 16))
		resources.partial[resources.partial_count++] = (uint16_t)random_below(seed, 1000);
	return resources;
}

static struct berth_footprint random_footprint(uint64_t *seed,
					       const struct berth_free_resources *resources)
{
	struct berth_footprint footprint = { .cpus = 1 + random_below(seed, resources->cpus) };
	uint32_t most = resources->gpus		   ? 1000
			: resources->partial_count ? resources->partial[0]
						   : 0;

	footprint.memory = random_below(seed, (uint32_t)resources->memory + 1);
	footprint.classes =
		UINT64_C(1) << resources->node_class % 64 | random_below(seed, UINT32_MAX);
	if (random_below(seed, 2))
		footprint.gpus = random_below(seed, resources->gpus + 1);
	else
		footprint.share = random_below(seed, most + 1);
	return footprint;
}

/* One copy is asked all the time and its twin seldom: asking must change nothing. */
START_TEST(costs_follow_from_the_history_alone)
{
	uint64_t seed = (uint64_t)_i;
	struct berth_free_resources capacity[100] = { 0 };
	uint32_t counts[100], classes = 1 + 11 * (uint32_t)_i;

	for (uint32_t k = 0; k < classes; k++) {
		capacity[k] = (struct berth_free_resources){ .node_class = k,
							     .gpus = random_below(&seed, 33) };
		capacity[k].cpus = 1 + random_below(&seed, 256);
		capacity[k].memory = random_below(&seed, 2000000);
		counts[k] = random_below(&seed, 1000);
	}
	packing = berth_packing_create(capacity, counts, classes);

	struct berth_packing *twin = berth_packing_create(capacity, counts, classes);

	for (int step = 0; step < 5000; step++) {
		struct berth_free_resources resources =
			random_resources(&seed, &capacity[random_below(&seed, classes)]);
		struct berth_footprint job = random_footprint(&seed, &resources);
		uint32_t device = 0, twins_device = 0;
		uint64_t epoch = berth_packing_epoch(packing);
		int64_t before = berth_packing_cost(packing, &resources, &job, &device);

		if (job.share)
			ck_assert(device == resources.partial_count
					  ? resources.gpus > 0
					  : device < resources.partial_count &&
						    resources.partial[device] >= job.share);
		if (step % 100 == 0) {
			ck_assert_int_eq(berth_packing_cost(twin, &resources, &job, &twins_device),
					 before);
			ck_assert_uint_eq(twins_device, device);
		}
		berth_packing_learn(packing, &job, 1 + step % 7);
		berth_packing_learn(twin, &job, 1 + step % 7);
		if (berth_packing_epoch(packing) == epoch)
			ck_assert_int_eq(cost(&resources, &job), before);
	}
	berth_packing_destroy(twin);
}
END_TEST

void add_tests(TCase *tcase)
{
	tcase_add_checked_fixture(tcase, NULL, tear_down);
	tcase_add_loop_test(tcase, cpu_job_leaves_gpu_nodes_alone, 0, 6);
	tcase_add_loop_test(tcase, small_job_leaves_large_memory_alone, 0, 3);
	tcase_add_loop_test(tcase, gpus_fill_a_used_node_first, 0, 3);
	tcase_add_loop_test(tcase, cpus_fill_the_fullest_node_first, 0, 3);
	tcase_add_loop_test(tcase, rare_class_is_used_last, 0, 3);
	tcase_add_loop_test(tcase, job_goes_where_it_strands_fewer_gpus, 0, 3 * STRANDINGS);
	tcase_add_loop_test(tcase, job_that_strands_nothing_leaves_the_large_node_alone, 0, 3);
	tcase_add_loop_test(tcase, empty_node_is_opened_rather_than_gpus_stranded, 0, 6);
	tcase_add_loop_test(tcase, other_histories_strand_no_gpus, 0, 4);
	tcase_add_test(tcase, large_node_is_kept_while_jobs_need_it);
	tcase_add_test(tcase, stranding_is_priced_by_the_gpu_until_jobs_teach);
	tcase_add_test(tcase, cores_and_memory_stay_beside_free_gpus);
	tcase_add_test(tcase, class_in_demand_is_kept_until_demand_moves);
	tcase_add_test(tcase, usual_shape_outlasts_a_flood_of_rare_ones);
	tcase_add_test(tcase, share_leaves_a_part_that_is_of_use);
	tcase_add_test(tcase, impossible_requests_teach_nothing);
	tcase_add_test(tcase, cluster_may_be_empty);
	tcase_add_test(tcase, epochs_are_rare);
	tcase_add_test(tcase, close_amounts_share_a_shape);
	tcase_add_loop_test(tcase, costs_follow_from_the_history_alone, 0, 10);
}
