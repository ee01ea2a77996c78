/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <berth/packing.h>

#include "cons/mix.h"
#include "support.h"

#define ANY_KIND UINT64_MAX
#define JOB(...) (&(struct berth_appetite){ .kinds = ANY_KIND, __VA_ARGS__ })
#define ROOM(...) (&(struct berth_room){ __VA_ARGS__ })

static const struct berth_room cpu_node = { .cpus = 16, .memory = 64000 };
static const struct berth_room gpu_node = { .cpus = 32, .memory = 64000, .gpus = 8 };

static struct berth_packing *packing;
static struct berth_room empty[2];

static void two_kinds(struct berth_room first, uint32_t firsts, struct berth_room second,
		      uint32_t seconds)
{
	empty[0] = first;
	empty[1] = second;
	empty[1].kind = 1;
	packing = berth_packing_create(empty, (uint32_t[]){ firsts, seconds }, 2);
	ck_assert_ptr_nonnull(packing);
}

static void tear_down(void)
{
	berth_packing_destroy(packing);
	packing = NULL;
}

static void teach(const struct berth_appetite *appetite, int times)
{
	while (times--)
		berth_packing_learn(packing, appetite, 1);
}

static int64_t cost(const struct berth_room *room, const struct berth_appetite *appetite)
{
	uint32_t device;

	return berth_packing_cost(packing, room, appetite, &device);
}

static uint32_t device_for(const struct berth_room *room, uint32_t share)
{
	uint32_t device = UINT32_MAX;

	berth_packing_cost(packing, room, JOB(.cpus = 1, .share = share), &device);
	return device;
}

#define assert_prefers(appetite, better, worse) \
	ck_assert_int_lt(cost(better, appetite), cost(worse, appetite))

/* Each of these holds with no history, after the job itself, and after many like it. */
static const int histories[] = { 0, 1, 10000 };

START_TEST(cpu_job_leaves_gpu_nodes_alone)
{
	const struct berth_appetite *job = JOB(.cpus = 16, .memory = 1000);
	struct berth_room with_gpus = cpu_node;

	with_gpus.gpus = 4;
	two_kinds(with_gpus, _i % 2 ? 1 : 100, cpu_node, 1);
	teach(job, histories[_i / 2]);
	assert_prefers(job, &empty[1], &empty[0]);
}
END_TEST

START_TEST(small_job_leaves_large_memory_alone)
{
	const struct berth_appetite *job = JOB(.cpus = 16, .memory = 8000);

	two_kinds(*ROOM(.cpus = 16, .memory = 512000), 1, cpu_node, 1);
	teach(job, histories[_i]);
	assert_prefers(job, &empty[1], &empty[0]);
}
END_TEST

START_TEST(gpus_fill_a_used_node_first)
{
	const struct berth_appetite *job = JOB(.cpus = 4, .gpus = 2);

	two_kinds(gpu_node, 2, cpu_node, 0);
	teach(JOB(.cpus = 12, .gpus = 6), histories[_i] > 0);
	teach(job, histories[_i]);
	assert_prefers(job, ROOM(.cpus = 20, .memory = 64000, .gpus = 2), &empty[0]);
}
END_TEST

START_TEST(cpus_fill_the_fullest_node_first)
{
	const struct berth_appetite *job = JOB(.cpus = 1);

	two_kinds(cpu_node, 10000, gpu_node, 0);
	teach(job, histories[_i]);
	for (uint32_t cpus = 2; cpus < cpu_node.cpus; cpus++)
		assert_prefers(job, ROOM(.cpus = cpus, .memory = 64000),
			       ROOM(.cpus = cpus + 1, .memory = 64000));
}
END_TEST

START_TEST(rare_kind_is_used_last)
{
	const struct berth_appetite *job = JOB(.cpus = 4, .gpus = 1);

	two_kinds(gpu_node, 2, gpu_node, 50);
	teach(job, histories[_i]);
	assert_prefers(job, &empty[1], &empty[0]);
}
END_TEST

/* The job fits both nodes, and strands fewer GPUs on the second. */
static const struct stranding {
	struct berth_room worse, better;
	struct berth_appetite job;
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

/* Whichever kind is the rare one, and however many such jobs came before. */
START_TEST(job_goes_where_it_strands_fewer_gpus)
{
	static const uint32_t counts[][2] = { { 1, 1 }, { 200, 1 }, { 1, 200 } };
	const struct stranding *row = &strandings[_i / 3];
	struct berth_appetite job = row->job;

	job.kinds = ANY_KIND;
	two_kinds(row->worse, counts[_i % 3][0], row->better, counts[_i % 3][1]);
	for (int jobs = 0; jobs < 10000; jobs++) {
		if (cost(&empty[1], &job) >= cost(&empty[0], &job))
			ck_abort_msg("strands more after %d jobs", jobs);
		teach(&job, 1);
	}
}
END_TEST

static void small_and_large(void)
{
	two_kinds(*ROOM(.cpus = 24, .memory = 64000, .gpus = 4), 1,
		  *ROOM(.cpus = 64, .memory = 64000, .gpus = 4), 1);
}

START_TEST(job_that_strands_nothing_leaves_the_large_node_alone)
{
	const struct berth_appetite *jobs[] = { JOB(.cpus = 6, .gpus = 1),
						JOB(.cpus = 24, .gpus = 4), JOB(.cpus = 2) };

	small_and_large();
	teach(jobs[_i], 1);
	assert_prefers(jobs[_i], &empty[0], &empty[1]);
}
END_TEST

START_TEST(empty_node_is_opened_rather_than_gpus_stranded)
{
	const struct berth_appetite *job = JOB(.cpus = 12, .gpus = _i % 2);

	two_kinds(gpu_node, 2, cpu_node, 0);
	teach(job, histories[_i / 2]);
	assert_prefers(job, &empty[0], ROOM(.cpus = 12, .memory = 64000, .gpus = 3));
}
END_TEST

START_TEST(other_histories_strand_no_gpus)
{
	small_and_large();
	for (uint32_t i = 0; i < 2000; i++) {
		const struct berth_appetite *others[] = {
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
	const struct berth_appetite *job = JOB(.cpus = 22, .gpus = 1);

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
	const struct berth_appetite *job = JOB(.cpus = 24, .gpus = 1);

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
	two_kinds(gpu_node, 10, cpu_node, 0);
	teach(JOB(.cpus = 4, .memory = 8000, .gpus = 1), 100);
	assert_prefers(JOB(.cpus = 8), ROOM(.cpus = 20, .memory = 32000, .gpus = 2),
		       ROOM(.cpus = 8, .memory = 32000, .gpus = 2));
	assert_prefers(JOB(.cpus = 1, .memory = 16000),
		       ROOM(.cpus = 20, .memory = 40000, .gpus = 2),
		       ROOM(.cpus = 16, .memory = 16000, .gpus = 2));
}
END_TEST

START_TEST(kind_in_demand_is_kept_until_demand_moves)
{
	const struct berth_appetite *easy = JOB(.cpus = 4, .gpus = 1);
	struct berth_appetite choosy = *easy;

	two_kinds(gpu_node, 10, gpu_node, 10);
	choosy.kinds = 1 << 0;
	teach(&choosy, 50000);
	assert_prefers(easy, &empty[1], &empty[0]);
	choosy.kinds = 1 << 1;
	teach(&choosy, 10000);
	assert_prefers(easy, &empty[0], &empty[1]);
}
END_TEST

START_TEST(usual_shape_outlasts_a_flood_of_rare_ones)
{
	struct berth_appetite choosy = { .cpus = 4, .gpus = 1, .kinds = 1 << 0 };

	two_kinds(gpu_node, 10, gpu_node, 10);
	teach(&choosy, 1000);
	for (uint64_t i = 0; i < 4 * BERTH_MIX_SHAPES; i++)
		teach(&(struct berth_appetite){ .cpus = 4, .gpus = 1, .kinds = i << 2 | 3 }, 1);
	assert_prefers(JOB(.cpus = 4, .gpus = 1), &empty[1], &empty[0]);
}
END_TEST

START_TEST(share_leaves_a_part_that_is_of_use)
{
	struct berth_room room = { .cpus = 28, .gpus = 6, .partial_count = 2 };

	room.partial[0] = 600;
	room.partial[1] = 700;
	two_kinds(gpu_node, 10, cpu_node, 0);
	ck_assert_uint_eq(device_for(&room, 200), 0);
	teach(JOB(.cpus = 1, .share = 500), 100);
	ck_assert_uint_eq(device_for(&room, 200), 1);
	ck_assert_uint_eq(device_for(&room, 800), room.partial_count);
}
END_TEST

START_TEST(impossible_requests_teach_nothing)
{
	const struct berth_appetite *job = JOB(.cpus = 4, .gpus = 1);

	two_kinds(gpu_node, 10, cpu_node, 10);

	int64_t before = cost(&empty[0], job);

	teach(JOB(.cpus = UINT32_MAX, .memory = UINT64_MAX, .gpus = UINT32_MAX), 10);
	teach(JOB(.cpus = 1, .share = UINT32_MAX), 10);
	teach(&(struct berth_appetite){ .cpus = 1, .kinds = 0 }, 50);
	ck_assert_int_eq(cost(&empty[0], job), before);
}
END_TEST

START_TEST(cluster_may_be_empty)
{
	packing = berth_packing_create(NULL, NULL, 0);
	teach(JOB(.cpus = 1), 10);
	tear_down();
	two_kinds(*ROOM(.cpus = 0), 1, cpu_node, 0);
	teach(JOB(.cpus = 0), 10);
	ck_assert_int_ge(cost(&empty[0], JOB(.cpus = 0)), 0);
}
END_TEST

START_TEST(epochs_are_rare)
{
	two_kinds(gpu_node, 10, cpu_node, 10);
	teach(JOB(.cpus = 1), 25600);
	ck_assert_uint_le(berth_packing_epoch(packing), 110);
}
END_TEST

START_TEST(close_amounts_share_a_shape)
{
	static struct berth_mix mix;
	const struct berth_mix_shape *shape =
		berth_mix_add(&mix, JOB(.cpus = 32, .memory = 4096), 1);

	ck_assert_ptr_eq(berth_mix_find(&mix, JOB(.cpus = 29, .memory = 4000)), shape);
	ck_assert_ptr_null(berth_mix_find(&mix, JOB(.cpus = 33, .memory = 4096)));
	ck_assert_ptr_null(berth_mix_find(&mix, JOB(.cpus = 32, .memory = UINT64_MAX)));
	ck_assert_ptr_null(berth_mix_find(&mix, JOB(.cpus = 32, .memory = 4096, .gpus = 1)));
	ck_assert_ptr_null(berth_mix_find(&mix, JOB(.cpus = 32, .memory = 4096, .share = 1)));
}
END_TEST

static struct berth_room random_room(uint64_t *seed, const struct berth_room *capacity)
{
	struct berth_room room = { .kind = capacity->kind };

	room.cpus = 1 + random_below(seed, capacity->cpus);
	room.memory = random_below(seed, (uint32_t)capacity->memory + 1);
	room.gpus = random_below(seed, capacity->gpus + 1);
	while (room.gpus + room.partial_count < capacity->gpus &&
	       room.partial_count < BERTH_PACKING_DEVICES && random_below(seed, 16))
		room.partial[room.partial_count++] = (uint16_t)random_below(seed, 1000);
	return room;
}

static struct berth_appetite random_appetite(uint64_t *seed, const struct berth_room *room)
{
	struct berth_appetite appetite = { .cpus = 1 + random_below(seed, room->cpus) };
	uint32_t most = room->gpus ? 1000 : room->partial_count ? room->partial[0] : 0;

	appetite.memory = random_below(seed, (uint32_t)room->memory + 1);
	appetite.kinds = UINT64_C(1) << room->kind % 64 | random_below(seed, UINT32_MAX);
	if (random_below(seed, 2))
		appetite.gpus = random_below(seed, room->gpus + 1);
	else
		appetite.share = random_below(seed, most + 1);
	return appetite;
}

/* One copy is asked all the time and its twin seldom: asking must change nothing. */
START_TEST(costs_follow_from_the_history_alone)
{
	uint64_t seed = (uint64_t)_i;
	struct berth_room capacity[100] = { 0 };
	uint32_t counts[100], kinds = 1 + 11 * (uint32_t)_i;

	for (uint32_t k = 0; k < kinds; k++) {
		capacity[k] = (struct berth_room){ .kind = k, .gpus = random_below(&seed, 33) };
		capacity[k].cpus = 1 + random_below(&seed, 256);
		capacity[k].memory = random_below(&seed, 2000000);
		counts[k] = random_below(&seed, 1000);
	}
	packing = berth_packing_create(capacity, counts, kinds);

	struct berth_packing *twin = berth_packing_create(capacity, counts, kinds);

	for (int step = 0; step < 5000; step++) {
		struct berth_room room = random_room(&seed, &capacity[random_below(&seed, kinds)]);
		struct berth_appetite job = random_appetite(&seed, &room);
		uint32_t device = 0, twins_device = 0;
		uint64_t epoch = berth_packing_epoch(packing);
		int64_t before = berth_packing_cost(packing, &room, &job, &device);

		if (job.share)
			ck_assert(device == room.partial_count
					  ? room.gpus > 0
					  : device < room.partial_count &&
						    room.partial[device] >= job.share);
		if (step % 100 == 0) {
			ck_assert_int_eq(berth_packing_cost(twin, &room, &job, &twins_device),
					 before);
			ck_assert_uint_eq(twins_device, device);
		}
		berth_packing_learn(packing, &job, 1 + step % 7);
		berth_packing_learn(twin, &job, 1 + step % 7);
		if (berth_packing_epoch(packing) == epoch)
			ck_assert_int_eq(cost(&room, &job), before);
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
	tcase_add_loop_test(tcase, rare_kind_is_used_last, 0, 3);
	tcase_add_loop_test(tcase, job_goes_where_it_strands_fewer_gpus, 0, 3 * STRANDINGS);
	tcase_add_loop_test(tcase, job_that_strands_nothing_leaves_the_large_node_alone, 0, 3);
	tcase_add_loop_test(tcase, empty_node_is_opened_rather_than_gpus_stranded, 0, 6);
	tcase_add_loop_test(tcase, other_histories_strand_no_gpus, 0, 4);
	tcase_add_test(tcase, large_node_is_kept_while_jobs_need_it);
	tcase_add_test(tcase, stranding_is_priced_by_the_gpu_until_jobs_teach);
	tcase_add_test(tcase, cores_and_memory_stay_beside_free_gpus);
	tcase_add_test(tcase, kind_in_demand_is_kept_until_demand_moves);
	tcase_add_test(tcase, usual_shape_outlasts_a_flood_of_rare_ones);
	tcase_add_test(tcase, share_leaves_a_part_that_is_of_use);
	tcase_add_test(tcase, impossible_requests_teach_nothing);
	tcase_add_test(tcase, cluster_may_be_empty);
	tcase_add_test(tcase, epochs_are_rare);
	tcase_add_test(tcase, close_amounts_share_a_shape);
	tcase_add_loop_test(tcase, costs_follow_from_the_history_alone, 0, 10);
}
