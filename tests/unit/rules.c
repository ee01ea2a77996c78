/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records as each release's controller shows them to a plugin, and the requests that they mean. */
#include "rules/partition.h"
#include "rules/request.h"
#include "rules/size.h"
#include "support.h"

static const uint16_t releases[] = { 2205, 2311, 2411, 2505, 2511, 2605, 2611 };

#define COUNTED BERTH_JOB_NTASKS_SET
#define NODES(least, wanted, most) .min_nodes = (least), .req_nodes = (wanted), .max_nodes = (most)
#define CPUS(job, node, task) .min_cpus = (job), .pn_min_cpus = (node), .cpus_per_task = (task)

struct size {
	uint32_t tasks, min_nodes, max_nodes;
	uint32_t floor, tasks_per_node;
	uint32_t flags, demand_flags;
};

struct row {
	const char *typed;
	uint16_t from, before; /* releases; 0 for no bound */
	struct berth_job_record job;
	struct berth_gres gres;
	struct size size;
};

#define RANGE_OF_PAIRS(more)                                                         \
	{                                                                            \
		NODES(2, 4, 4), CPUS(4, 2, 1), .num_tasks = 4, .ntasks_per_node = 2, \
					       .flags = COUNTED | (more)             \
	}
#define RAGGED                                                                         \
	{                                                                              \
		NODES(3, 3, 3), CPUS(17, 8, 1), .num_tasks = 17, .ntasks_per_node = 8, \
						.flags = COUNTED                       \
	}
#define ONE_EACH                                                                    \
	{                                                                           \
		NODES(1, 2, 2), CPUS(1, 1, 1), .num_tasks = 1, .ntasks_per_node = 1 \
	}
#define SPREAD                                                                      \
	{                                                                           \
		NODES(1, 4, 4), CPUS(16, 1, 1), .num_tasks = 16,                    \
						.flags = COUNTED | BERTH_JOB_SPREAD \
	}
#define BOUND                                                                     \
	{                                                                         \
		NODES(1, 1, 0), CPUS(1, 1, 1), .flags = BERTH_JOB_ENFORCE_BINDING \
	}
#define CAPPED(megabytes) .conf.max_mem_per_cpu = 2000, .pn_min_memory = (megabytes)

static const struct row sizes[] = {
	{ "-N2", .job = { NODES(2, 2, 2), CPUS(2, 1, 1) }, .size = { 0, 2, 2 } },
	{ "-n4 -c2", .job = { NODES(1, 1, 0), CPUS(8, 2, 2), .num_tasks = 4, .flags = COUNTED },
	  .size = { 4, 1, 4 } },
	{ "a count of CPUs alone", .job = { NODES(1, 1, 0), CPUS(6, 2, 2) }, .size = { 3, 1, 0 } },

	{ "srun -N2-4 --ntasks-per-node=2", .job = RANGE_OF_PAIRS(0), .size = { 0, 2, 4, 0, 2 } },
	{ "sbatch -N2-4 -n4 --ntasks-per-node=2", 2411, 2511, RANGE_OF_PAIRS(BERTH_JOB_BATCH),
	  .size = { 4, 2, 4, 0, 2 } },
	{ "-N3 -n17 --ntasks-per-node=8", 0, 2411, RAGGED, .size = { 0, 3, 3, 0, 8 } },
	{ "-N3 -n17 --ntasks-per-node=8", 2411, 2511, RAGGED, .size = { 17, 3, 3, 0, 8 } },
	{ "-N3 -n17 --ntasks-per-node=8", 2511, 0, RAGGED, .size = { 0, 3, 3, 0, 8 } },
	{ "-N3 -n17 --ntasks-per-node=8 --gpus-per-task=1",
	  2511,
	  0,
	  RAGGED,
	  { .per_task = 1, .per_job = 17 },
	  .size = { 17, 3, 3, 8, 8 } },
	{ "-N3 -n17 --ntasks-per-node=8 --gpus-per-task=1",
	  0,
	  2411,
	  RAGGED,
	  { .per_task = 1, .per_job = 17 },
	  .size = { 0, 3, 3, 0, 8 } },
	{ "-N1-2 --ntasks-per-node=1", 0, 2311, ONE_EACH, .size = { 0, 1, 1, 0, 1 } },
	{ "-N1-2 --ntasks-per-node=1", 2311, 0, ONE_EACH, .size = { 0, 1, 2, 0, 1 } },
	{ "-n12 --ntasks-per-node=8",
	  0,
	  2311,
	  { NODES(1, 1, 0), CPUS(12, 8, 1), .num_tasks = 12, .ntasks_per_node = 8,
	    .flags = COUNTED },
	  .size = { 0, 2, 12, 0, 8 } },
	{ "-n1 --ntasks-per-node=4",
	  .job = { NODES(1, 1, 1), CPUS(1, 1, 1), .num_tasks = 1, .ntasks_per_node = 4,
		   .flags = COUNTED },
	  .size = { 1, 1, 1, 0, 4 } },
	{ "-N1 -n4 --ntasks-per-node=3 --exclusive", 0, 2411,
	  .job = { NODES(1, 1, 1), CPUS(4, 3, 1), .num_tasks = 4, .ntasks_per_node = 3,
		   .flags = COUNTED | BERTH_JOB_EXCLUSIVE },
	  .size = { 0, 2, 1, 0, 3, 0, BERTH_WHOLE_NODE } },
	{ "-N1 -n4 --ntasks-per-node=3 --exclusive", 2411, 0,
	  .job = { NODES(1, 1, 1), CPUS(4, 3, 1), .num_tasks = 4, .ntasks_per_node = 3,
		   .flags = COUNTED | BERTH_JOB_EXCLUSIVE },
	  .size = { 4, 1, 1, 0, 4, 0, BERTH_WHOLE_NODE } },

	{ "-n16 --spread-job", 0, 2505, SPREAD,
	  .size = { 16, 1, 4, .flags = BERTH_IGNORE_NETWORK } },
	{ "-n16 --spread-job", 2505, 0, SPREAD,
	  .size = { 16, 1, 4, .flags = BERTH_IGNORE_NETWORK | BERTH_SPREAD_TASKS } },
	{ "-N1-3 --ntasks-per-node=1 --spread-job",
	  2505,
	  0,
	  { NODES(1, 3, 3), CPUS(1, 1, 1), .num_tasks = 1, .ntasks_per_node = 1,
	    .flags = BERTH_JOB_SPREAD },
	  .size = { 0, 1, 1, 0, 1, BERTH_IGNORE_NETWORK | BERTH_SPREAD_TASKS } },

	{ "-N2 -n7 --mem=5000 over MaxMemPerCPU", 0, 2411,
	  .job = { NODES(2, 2, 2), CPUS(3, 3, 1), CAPPED(5000), .num_tasks = 7, .flags = COUNTED },
	  .size = { 7, 2, 2, 3 } },
	{ "-N2 -n7 --mem=5000 over MaxMemPerCPU", 2411, 0,
	  .job = { NODES(2, 2, 2), CPUS(3, 3, 1), CAPPED(5000), .num_tasks = 7, .flags = COUNTED },
	  .size = { 7, 2, 2, 3, .demand_flags = BERTH_MIN_CPUS_UNCHARGED } },
	{ "-N2-4 -n12 --mem=9000 over MaxMemPerCPU", 2411, 0,
	  .job = { NODES(2, 4, 4), CPUS(6, 6, 1), CAPPED(9000), .num_tasks = 12, .flags = COUNTED },
	  .size = { 12, 2, 4, 6, .demand_flags = BERTH_MIN_CPUS_UNCHARGED } },
	{ "-n2 --mincpus=4 --mem=3000 under MaxMemPerCPU",
	  .job = { NODES(1, 1, 2), CPUS(2, 4, 1), CAPPED(3000), .num_tasks = 2, .flags = COUNTED },
	  .size = { 2, 1, 2, 4 } },
	{ "-n1 -c4 --mincpus=8",
	  .job = { NODES(1, 1, 1), CPUS(4, 8, 4), .num_tasks = 1,
		   .flags = COUNTED | BERTH_JOB_CPUS_SET },
	  .size = { 1, 1, 1, 8 } },
	{ "-n1 -c2, updated to NumCPUs=8", 0, 2411,
	  .job = { NODES(1, 1, 1), CPUS(8, 2, 2), .num_tasks = 1, .flags = COUNTED },
	  .size = { 4, 1, 1 } },
	{ "-n1 -c2, updated to MinCPUsNode=6", 0, 2411,
	  .job = { NODES(1, 1, 1), CPUS(6, 6, 2), .num_tasks = 1,
		   .flags = COUNTED | BERTH_JOB_CPUS_SET },
	  .size = { 1, 1, 1, 6 } },
	{ "-n1 -c8, updated to CPUsPerTask=4", 2411, 0,
	  .job = { NODES(1, 1, 1), CPUS(8, 8, 4), .num_tasks = 1,
		   .flags = COUNTED | BERTH_JOB_CPUS_SET },
	  .size = { 1, 1, 1 } },

	{ "the first part of -N4 -n4 -G16 -C a*2",
	  .job = { NODES(2, 2, 4), CPUS(2, 1, 1), .num_tasks = 4,
		   .flags = COUNTED | BERTH_JOB_COUNTS_FEATURES },
	  { .per_job = 16 },
	  .size = { 0, 2, 4 } },
	{ "-N1-2 -n5 -c3 --gres=gpu:1 --ntasks-per-gpu=1",
	  .job = { NODES(1, 2, 2), CPUS(15, 3, 3), .num_tasks = 1, .flags = COUNTED },
	  { .per_node = 1, .tasks_each = 1 },
	  .size = { 5, 1, 1 } },
	{ "-N3 -G6 --ntasks-per-gpu=2",
	  .job = { NODES(3, 3, 3), CPUS(12, 1, 1), .num_tasks = 12, .flags = COUNTED },
	  { .per_job = 6, .tasks_each = 2 },
	  .size = { 12, 3, 3, 0, 4 } },

	{ "-N2 -n20 --overcommit",
	  .job = { NODES(2, 2, 2), CPUS(2, 1, 1), .num_tasks = 20,
		   .flags = COUNTED | BERTH_JOB_OVERCOMMIT },
	  .size = { 20, 2, 2, .demand_flags = BERTH_OVERCOMMIT } },
	{ "-N1-3 -n12 -c2 --overcommit --gpus-per-node=4",
	  2411,
	  0,
	  { NODES(1, 3, 3), CPUS(24, 2, 2), .num_tasks = 12,
	    .flags = COUNTED | BERTH_JOB_OVERCOMMIT | BERTH_JOB_TRES_PER_TASK },
	  { .per_node = 4 },
	  .size = { 12, 1, 3 } },
	{ "-N1-3 -n12 -c2 --overcommit --gpus-per-node=4",
	  2611,
	  0,
	  { NODES(1, 3, 3), CPUS(24, 2, 2), .num_tasks = 12,
	    .flags = COUNTED | BERTH_JOB_OVERCOMMIT | BERTH_JOB_TRES_PER_TASK |
		     BERTH_JOB_ALWAYS_OVERCOMMITS },
	  { .per_node = 4 },
	  .size = { 12, 1, 3, .demand_flags = BERTH_OVERCOMMIT } },

	{ "--gres=gpu:1 enforce-binding",
	  0,
	  2311,
	  BOUND,
	  { .per_node = 1 },
	  .size = { 0, 1, 0, .flags = BERTH_FILL_BOUND_CORES | BERTH_FILL_WITHIN_TOTAL,
		    BERTH_ENFORCE_BINDING } },
	{ "--gres=gpu:1 enforce-binding",
	  2311,
	  2411,
	  BOUND,
	  { .per_node = 1 },
	  .size = { 0, 1, 0, .demand_flags = BERTH_ENFORCE_BINDING } },
	{ "--gres=gpu:1 enforce-binding",
	  2411,
	  0,
	  BOUND,
	  { .per_node = 1 },
	  .size = { 0, 1, 0, .flags = BERTH_FILL_BOUND_CORES,
		    BERTH_ENFORCE_BINDING | BERTH_BIND_WHOLE_CORES } },
	{ "--gres=gpu:1 --cpus-per-gpu=2 enforce-binding",
	  .job = BOUND,
	  { .per_node = 1, .cpus_each = 2 },
	  .size = { 0, 1, 0, .demand_flags = BERTH_ENFORCE_BINDING } },
};

static struct berth_request request_of(struct berth_job_record job)
{
	struct berth_request request;

	if (!job.partition.id)
		job.partition = BERTH_UNKNOWN_PARTITION(1);
	berth_rules_request(&job, &request);
	return request;
}

static void expect_size(const struct row *row, uint16_t release)
{
	struct berth_job_record job = row->job;
	struct berth_gres gres = row->gres;

	job.conf.release = release;
	job.gres = &gres;
	job.gres_count = gres.per_job || gres.per_node;

	struct berth_request request = request_of(job);
	struct size size = {
		request.tasks,
		request.min_nodes,
		request.max_nodes,
		request.demand.min_cpus,
		request.demand.tasks_per_node,
		request.flags,
		request.demand.flags,
	};

	ck_assert_msg(!memcmp(&size, &row->size, sizeof(size)),
		      "%s on %u gives { %u, %u, %u, %u, %u, %#x, %#x }", row->typed, release,
		      size.tasks, size.min_nodes, size.max_nodes, size.floor, size.tasks_per_node,
		      size.flags, size.demand_flags);
}

START_TEST(sizes_follow_the_release)
{
	const struct row *row = &sizes[_i];

	for (size_t i = 0; i < COUNT_OF(releases); i++)
		if (releases[i] >= row->from && (!row->before || releases[i] < row->before))
			expect_size(row, releases[i]);
}
END_TEST

/* More would let a step leave a node without a task. */
START_TEST(no_request_allows_more_nodes_than_are_usable)
{
	uint64_t random = _i;

	for (int round = 0; round < 1000; round++) {
		struct berth_job_record job = {
			.conf.release = releases[random_below(&random, COUNT_OF(releases))],
			.partition = BERTH_UNKNOWN_PARTITION(1),
			.flags = random_below(&random, 2 * BERTH_JOB_BATCH),
			NODES(random_below(&random, 4), 0, random_below(&random, 9)),
			CPUS(random_below(&random, 17), random_below(&random, 9),
			     random_below(&random, 3)),
			.num_tasks = 1 + random_below(&random, 8),
			.ntasks_per_node = random_below(&random, 3),
		};
		struct berth_request request = request_of(job);

		if (job.conf.release < 2311 || !job.ntasks_per_node)
			EXPECT(request.max_nodes && (request.max_nodes <= job.num_tasks ||
						     request.max_nodes <= job.min_nodes));
	}
}
END_TEST

static const struct {
	uint16_t select;
	uint32_t flags;
	uint64_t asked, by_gres;
	uint64_t memory, per_cpu, each;
	bool all;
} memories[] = {
	{ BERTH_CR_MEMORY, 0, 500, 0, .memory = 500 },
	{ BERTH_CR_MEMORY, BERTH_JOB_MEM_PER_CPU, 500, 0, .per_cpu = 500 },
	{ BERTH_CR_MEMORY, BERTH_JOB_MEM_PER_CPU | BERTH_JOB_WHOLE_NODE_TEST, 500, 0,
	  .memory = 1000 },
	{ BERTH_CR_MEMORY, 0, 0, 0, .all = true },
	{ BERTH_CR_MEMORY, 0, 500, 700, .each = 700 },
	{ BERTH_CR_MEMORY, BERTH_JOB_MEM_SET, 500, 700, .memory = 500 },
	{ BERTH_CR_CORE, 0, 500, 700, .memory = 0 },
};

START_TEST(memory_comes_from_one_place)
{
	struct berth_gres gres = { .per_node = 1, .memory_each = memories[_i].by_gres };
	struct berth_request request = request_of((struct berth_job_record){
		.conf.select = memories[_i].select,
		.flags = memories[_i].flags,
		.pn_min_memory = memories[_i].asked,
		CPUS(2, 2, 2),
		.gres_count = 1,
		.gres = &gres,
	});

	ck_assert_uint_eq(request.demand.memory, memories[_i].memory);
	ck_assert_uint_eq(request.demand.memory_per_cpu, memories[_i].per_cpu);
	ck_assert_uint_eq(request.gres->memory_each, memories[_i].each);
	ck_assert_int_eq(!!(request.demand.flags & BERTH_ALL_MEMORY), memories[_i].all);
}
END_TEST

START_TEST(a_cap_of_no_cpus_admits_no_job)
{
	struct berth_job_record job = { .partition = BERTH_UNKNOWN_PARTITION(1) };

	ck_assert_uint_eq(request_of(job).demand.min_cpus, 0);
	*(_i ? &job.partition.max_cpus_per_node : &job.partition.max_cpus_per_socket) = 0;
	ck_assert_uint_eq(request_of(job).demand.min_cpus, UINT32_MAX);
}
END_TEST

START_TEST(a_partition_sets_its_grain_unless_the_cluster_goes_by_the_cpu)
{
	struct berth_partition_record partition = { .select = BERTH_CR_SOCKET };
	struct berth_conf_record conf = { .select =
						  BERTH_CR_CORE | BERTH_CR_MEMORY | BERTH_CR_LLN };

	ck_assert_uint_eq(berth_rules_select(&conf, &partition), BERTH_CR_SOCKET | BERTH_CR_LLN);
	conf.select = BERTH_CR_MEMORY;
	ck_assert_uint_eq(berth_rules_select(&conf, &partition), BERTH_CR_MEMORY);
}
END_TEST

static const struct {
	struct berth_partition_record partition;
	bool oversubscribe;
	enum berth_sharing sharing;
} sharings[] = {
	{ { .max_share = 0 }, true, BERTH_OWN_NODES },
	{ { .max_share = 1 }, true, BERTH_OWN_CORES },
	{ { .max_share = 4 }, false, BERTH_OWN_CORES },
	{ { .max_share = 4 }, true, BERTH_SHARED_CORES },
	{ { .max_share = 1, .forces_sharing = true }, false, BERTH_SHARED_CORES },
};

START_TEST(sharing_takes_the_partition_and_the_job)
{
	ck_assert_int_eq(berth_rules_sharing(&sharings[_i].partition, sharings[_i].oversubscribe),
			 sharings[_i].sharing);
}
END_TEST

void add_tests(TCase *tcase)
{
	tcase_add_loop_test(tcase, sizes_follow_the_release, 0, COUNT_OF(sizes));
	tcase_add_loop_test(tcase, no_request_allows_more_nodes_than_are_usable, 0, seeds(4));
	tcase_add_loop_test(tcase, memory_comes_from_one_place, 0, COUNT_OF(memories));
	tcase_add_loop_test(tcase, a_cap_of_no_cpus_admits_no_job, 0, 2);
	tcase_add_test(tcase, a_partition_sets_its_grain_unless_the_cluster_goes_by_the_cpu);
	tcase_add_loop_test(tcase, sharing_takes_the_partition_and_the_job, 0, COUNT_OF(sharings));
}
