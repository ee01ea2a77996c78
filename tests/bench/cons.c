/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Times libberth's decisions as clusters grow, in microseconds of processor time.
 *
 *     cons [PATTERN [NODES...]]
 *
 * Each cluster is first filled, or half filled for a wide start. Only the rows whose
 * names contain PATTERN are run.
 */
#include <berth/bitstring.h>
#include <berth/decide.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SECONDS_EACH 0.15
#define UNTIMED_TRIES 30
#define GPUS 8
#define SHARDS 20
#define LEAF 18
#define CLASSES 30
#define FULL 4 /* jobs to a node */
#define HALF 2
#define LONGEST 200000

enum {
	GPU = 1,
	SHARD
};

enum site {
	PLAIN,
	RAGGED, /* filled evenly, so that no two nodes are alike and all have room */
	WITH_GPUS,
	WITH_SHARDS,
	MANY_CLASSES,
	GANG,
	TREE,
	BLOCKS,
};

struct job {
	int64_t end;
};

struct bench {
	enum site site;
	uint32_t jobs_per_node;
	uint32_t nodes;
	unsigned seed;
	struct berth_cluster *cluster;
	struct berth_slot slots[2 * GPUS];
	uint64_t *all, *one, *sizes;
	struct job *jobs;
	uint32_t job_count;
	struct berth_request request;
	struct berth_gres gres;
};

static double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static uint32_t below(struct bench *bench, uint32_t n)
{
	return rand_r(&bench->seed) % n;
}

static bool describe(void *context, uint32_t index, struct berth_node *node)
{
	struct bench *bench = context;
	uint32_t node_class =
		bench->site == MANY_CLASSES ? (uint64_t)index * CLASSES / bench->nodes : 0;
	bool shards = bench->site == WITH_SHARDS;

	*node = (struct berth_node){
		.memory = 384000 + 64000 * (node_class / 6),
		.boards = 1,
		.sockets = 2,
		.cores_per_socket = 48 + 4 * (node_class % 6),
		.threads = 1,
		.slot_count = shards			 ? 2 * GPUS
			      : bench->site == WITH_GPUS ? GPUS
							 : 0,
		.slots = bench->slots,
	};
	for (uint16_t i = 0; i < node->slot_count; i++) {
		uint16_t socket = i % GPUS / (GPUS / 2);

		bench->slots[i] = (struct berth_slot){
			.capacity = i < GPUS ? 1 : SHARDS,
			.name = i < GPUS ? GPU : SHARD,
			.device = i % GPUS,
			.twin = shards ? (i + GPUS) % (2 * GPUS) : BERTH_NONE,
			.first_socket = socket,
			.last_socket = socket,
			.flags = i < GPUS ? BERTH_SLOT_GPU : BERTH_SLOT_SHARED,
		};
	}
	return true;
}

/* Blocks double in size from one level to the next; a switch has 16 below it. */
static struct berth_cluster *make_cluster(struct bench *bench)
{
	struct berth_machine machine = { bench->nodes, describe, bench, BERTH_FLAT, 0, NULL };
	struct berth_unit *units = calloc(bench->nodes, sizeof(*units));
	uint32_t growth = bench->site == BLOCKS ? 2 : 16;

	for (uint32_t size = LEAF, level = 0; bench->site >= TREE && size / growth < bench->nodes;
	     size *= growth, level++) {
		for (uint32_t first = 0; first < bench->nodes; first += size) {
			uint64_t *nodes = berth_bits_create(bench->nodes);

			berth_bits_set_range(nodes, first,
					     first + size < bench->nodes ? first + size
									 : bench->nodes);
			units[machine.unit_count++] = (struct berth_unit){ nodes, level, size };
		}
		machine.network = bench->site == BLOCKS ? BERTH_BLOCKS : BERTH_TREE;
	}
	machine.units = units;

	struct berth_cluster *cluster = berth_cluster_create(&machine);

	while (machine.unit_count)
		free((void *)units[--machine.unit_count].nodes);
	free(units);
	return cluster;
}

static struct berth_request *ask(struct bench *bench, uint32_t nodes, uint32_t cpus)
{
	bool gang = bench->site == GANG;

	bench->request = (struct berth_request){
		.demand = { .memory_per_cpu = gang ? 500 : 1000 * (1 + below(bench, 3)),
			    .cpus_per_task = cpus,
			    .grain = BERTH_BY_CORE,
			    .sharing = gang ? BERTH_SHARED_CORES : BERTH_OWN_CORES },
		.partition = { .id = 1, .depth = gang ? 2 : 1 },
		.min_nodes = nodes,
		.wanted_nodes = nodes,
		.max_nodes = nodes,
		.gres = &bench->gres,
		.gres_count = bench->site == WITH_GPUS || bench->site == WITH_SHARDS,
	};
	bench->gres = (struct berth_gres){ .name = GPU, .per_node = 1 + cpus / 16 };
	if (bench->site == WITH_SHARDS && cpus < 24)
		bench->gres = (struct berth_gres){ .name = SHARD, .per_node = 1 + cpus / 2 };
	return &bench->request;
}

static void ask_small(struct bench *bench)
{
	ask(bench, below(bench, 8) ? 1 : 2, (bench->site == GANG ? 16 : 8) * (1 + below(bench, 5)));
}

static void ask_large(struct bench *bench)
{
	ask(bench, 1U << below(bench, 5), 80 + 8 * below(bench, 2));
}

static void ask_unlike_any(struct bench *bench)
{
	ask(bench, 1, 1 + below(bench, 32))->demand.memory_per_cpu = 100 + below(bench, 3000);
}

static void ask_on(struct bench *bench, uint32_t node)
{
	ask(bench, 1, 14 + below(bench, 8))->demand.memory_per_cpu = 100 + below(bench, 3000);
	berth_bits_clear_all(bench->one, bench->nodes);
	berth_bits_set(bench->one, node);
	bench->request.required = bench->one;
}

static void ask_tiny(struct bench *bench)
{
	ask(bench, 1, 1U << below(bench, 4));
}

static void ask_large_unlike_any(struct bench *bench)
{
	ask(bench, 1 + below(bench, 16), 64 + below(bench, 32))->demand.memory_per_cpu =
		100 + below(bench, 3000);
}

static void ask_tenth(struct bench *bench)
{
	ask(bench, bench->nodes / 10, 8);
}

static void ask_whole_tenth(struct bench *bench)
{
	ask(bench, bench->nodes / 10, 88);
}

static void ask_segments(struct bench *bench)
{
	ask(bench, bench->nodes / 40 * 4, 8)->segment = 4;
}

static void ask_large_segments(struct bench *bench)
{
	ask(bench, 16 * (1 + below(bench, 4)), 88)->segment = 16;
}

static void ask_tenth_in_segments(struct bench *bench)
{
	ask(bench, bench->nodes / 80 * 8, 88)->segment = 8;
}

static void ask_any_size(struct bench *bench)
{
	struct berth_request *request = ask(bench, 2, 64);

	request->wanted_nodes = request->max_nodes = bench->nodes / 2;
	request->sizes = bench->sizes;
	request->size_limit = bench->nodes;
}

static bool decide(struct bench *bench, struct berth_query query, struct berth_decision *decision)
{
	query.request = &bench->request;
	query.candidates = bench->request.required ? bench->one : bench->all;
	query.from = BERTH_AT_ONCE;
	return berth_decide(bench->cluster, &query, decision) == BERTH_OK &&
	       (query.question != BERTH_NOW ||
		berth_decision_is_sound(bench->cluster, &query, decision));
}

static bool start(struct bench *bench, struct job *job)
{
	struct berth_decision decision;

	berth_learn(bench->cluster, &bench->request, bench->all);
	if (!decide(bench, (struct berth_query){ .question = BERTH_NOW }, &decision))
		return false;
	job->end = 1 + below(bench, LONGEST);

	struct berth_job record = { .key = job,
				    .end = job->end,
				    .partition = bench->request.partition,
				    .sharing = bench->request.demand.sharing };

	return berth_cluster_add(bench->cluster, &record, &decision.allocation);
}

static bool replace_one(struct bench *bench)
{
	struct job *job = &bench->jobs[below(bench, bench->job_count)];

	berth_cluster_remove(bench->cluster, job);
	return start(bench, job);
}

static bool start_and_end(struct bench *bench)
{
	struct job job;

	return start(bench, &job) && berth_cluster_remove(bench->cluster, &job);
}

static bool accept(struct bench *bench)
{
	struct berth_decision decision;

	return decide(bench, (struct berth_query){ .question = BERTH_EVER, .any_nodes = true },
		      &decision);
}

static bool plan(struct bench *bench)
{
	struct berth_decision decision;

	return decide(bench, (struct berth_query){ .question = BERTH_WHEN, .until = INT64_MAX },
		      &decision);
}

static bool preempt(struct bench *bench)
{
	struct berth_decision decision;

	return decide(bench, (struct berth_query){ .question = BERTH_NOW, .may_evict = true },
		      &decision);
}

static bool fill(struct bench *bench)
{
	struct berth_victim *victims = calloc(bench->job_count, sizeof(*victims));

	for (uint32_t i = 0; i < bench->job_count; i++) {
		ask_small(bench);
		if (bench->site == RAGGED)
			ask_on(bench, i % bench->nodes);
		start(bench, &bench->jobs[i]);
		victims[i] =
			(struct berth_victim){ .key = &bench->jobs[i], .eviction = BERTH_KILL };
	}
	/* A third is replaced, so that the nodes are as ragged as real ones. */
	for (uint32_t i = 0; bench->site != RAGGED && i < bench->job_count / 3; i++) {
		ask_small(bench);
		replace_one(bench);
	}

	bool done = berth_set_preemptees(bench->cluster, victims, bench->job_count);

	free(victims);
	return done;
}

static const struct row {
	const char *name;
	enum site site;
	uint32_t jobs_per_node;
	void (*ask)(struct bench *bench);
	bool (*work)(struct bench *bench);
} rows[] = {
	{ "plain accept", PLAIN, FULL, ask_small, accept },
	{ "plain plan", PLAIN, FULL, ask_large, plan },
	{ "plain plan, never alike", PLAIN, FULL, ask_large_unlike_any, plan },
	{ "plain plan a tenth", PLAIN, FULL, ask_whole_tenth, plan },
	{ "plain preempt", PLAIN, FULL, ask_large, preempt },
	{ "plain preempt a tenth", PLAIN, FULL, ask_whole_tenth, preempt },

	{ "plain start", PLAIN, FULL, ask_small, replace_one },
	{ "plain start, never alike", PLAIN, FULL, ask_unlike_any, replace_one },
	{ "plain start a tenth", PLAIN, HALF, ask_tenth, start_and_end },
	{ "ragged plan", RAGGED, FULL, ask_large, plan },
	{ "ragged plan, never alike", RAGGED, FULL, ask_large_unlike_any, plan },
	{ "ragged preempt", RAGGED, FULL, ask_large, preempt },
	{ "ragged start", RAGGED, FULL, ask_tiny, start_and_end },
	{ "ragged start, never alike", RAGGED, FULL, ask_unlike_any, start_and_end },
	{ "gpus plan", WITH_GPUS, FULL, ask_large, plan },
	{ "gpus preempt", WITH_GPUS, FULL, ask_large, preempt },
	{ "gpus start", WITH_GPUS, FULL, ask_small, replace_one },
	{ "gpus start, never alike", WITH_GPUS, FULL, ask_unlike_any, replace_one },
	{ "shards plan", WITH_SHARDS, FULL, ask_large, plan },
	{ "shards start", WITH_SHARDS, FULL, ask_small, replace_one },
	{ "30 classes plan", MANY_CLASSES, FULL, ask_large, plan },
	{ "30 classes start", MANY_CLASSES, FULL, ask_small, replace_one },
	{ "gang plan", GANG, FULL, ask_large, plan },
	{ "gang start", GANG, FULL, ask_small, replace_one },
	{ "tree plan", TREE, FULL, ask_large, plan },

	{ "tree start", TREE, FULL, ask_small, replace_one },
	{ "tree start a tenth", TREE, HALF, ask_tenth, start_and_end },
	{ "blocks plan", BLOCKS, FULL, ask_large, plan },
	{ "blocks plan segments", BLOCKS, FULL, ask_large_segments, plan },
	{ "blocks plan segments, wide", BLOCKS, FULL, ask_tenth_in_segments, plan },
	{ "blocks start", BLOCKS, FULL, ask_small, replace_one },
	{ "blocks start segments", BLOCKS, HALF, ask_segments, start_and_end },
	{ "blocks start any size", BLOCKS, HALF, ask_any_size, start_and_end },

};

static void close_bench(struct bench *bench)
{
	berth_cluster_destroy(bench->cluster);
	free(bench->all);
	free(bench->one);
	free(bench->sizes);
	free(bench->jobs);
}

static void open_bench(struct bench *bench, const struct row *row, uint32_t nodes)
{
	close_bench(bench);
	*bench = (struct bench){
		.site = row->site,
		.jobs_per_node = row->jobs_per_node,
		.nodes = nodes,
		.seed = 1,
		.all = berth_bits_create(nodes),
		.one = berth_bits_create(nodes),
		.sizes = berth_bits_create(nodes),
		.jobs = calloc(nodes, row->jobs_per_node * sizeof(struct job)),
		.job_count = row->jobs_per_node * nodes,
	};
	berth_bits_set_range(bench->all, 0, nodes);
	for (uint32_t size = 2; size < nodes; size += 2)
		berth_bits_set(bench->sizes, size);
	bench->cluster = make_cluster(bench);
	if (!bench->cluster || !fill(bench))
		abort();
}

static void time_row(struct bench *bench, const struct row *row)
{
	/* Or a large cluster, which gets few tries, would be timed mostly on filling its caches. */
	for (int i = 0; i < UNTIMED_TRIES; i++) {
		row->ask(bench);
		row->work(bench);
	}

	double begun = seconds();
	double tries = 0;
	double served = 0;

	for (uint32_t batch = 1; seconds() - begun < SECONDS_EACH; batch += batch / 2 + 1) {
		for (uint32_t i = 0; i < batch; i++, tries++) {
			row->ask(bench);
			served += row->work(bench);
		}
	}
	printf(" %10.1f %3.0f%%", 1e6 * (seconds() - begun) / tries, 100 * served / tries);
}

int main(int argc, char **argv)
{
	static char *usual[] = { "1000", "10000", "50000" };
	char **sizes = argc > 2 ? argv + 2 : usual;
	int size_count = argc > 2 ? argc - 2 : 3;
	struct bench *benches = calloc(size_count, sizeof(*benches));

	printf("%-26s", "Nodes:");
	for (int i = 0; i < size_count; i++)
		printf(" %10s %4s", sizes[i], "yes");
	for (const struct row *row = rows; row < rows + sizeof(rows) / sizeof(*rows); row++) {
		if (argc > 1 && !strstr(row->name, argv[1]))
			continue;
		printf("\n%-26s", row->name);
		for (int i = 0; i < size_count; i++) {
			if (!benches[i].cluster || benches[i].site != row->site ||
			    benches[i].jobs_per_node != row->jobs_per_node)
				open_bench(&benches[i], row, strtoul(sizes[i], NULL, 10));
			time_row(&benches[i], row);
			fflush(stdout);
		}
	}
	printf("\n");
	while (size_count--)
		close_bench(&benches[size_count]);
	free(benches);
	return 0;
}
