/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Replays a list of tasks on a list of nodes with first fit, best fit and Berth's policy.
 * The lists are CSV, plain or gzipped, with the columns of Alibaba's 2023 GPU trace.
 * doc/packing.md describes the experiments.
 */
#include <berth/packing.h>

#include <getopt.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <zlib.h>

#define MAX_NODES 8192
#define MAX_CLASSES 64
#define MAX_TASKS 65536
#define WHOLE_GPU 1000
#define CHURN_REQUESTS 3000
#define FILL_DEMAND 1.3

/* A node or a task. */
struct row {
	uint32_t cpu_milli;
	uint64_t memory;
	uint32_t gpus;
	uint32_t gpu_milli;
	char models[64];
};

struct list {
	uint32_t count;
	struct row rows[MAX_TASKS];
};

enum policy {
	FIRST_FIT,
	BEST_FIT,
	BERTH,
	POLICIES
};

struct experiment {
	const char *name;
	double load;  /* up to which jobs stay; 0 if none ever leaves */
	bool shares;  /* hundredths of a GPU and quarters of a CPU, not whole ones */
	bool weights; /* nodes with fewer GPUs come first */
};

struct node {
	struct berth_free_resources resources;
	uint16_t used[BERTH_PACKING_DEVICES];	/* thousandths shared out, by device */
	uint8_t devices[BERTH_PACKING_DEVICES]; /* of each entry in resources.partial */
};

struct job {
	const struct task *task;
	struct node *node; /* NULL if turned away */
	uint32_t device;
};

struct task {
	struct berth_footprint footprint;
	double size; /* in GPUs, or in CPUs on a cluster that has none */
};

static struct list node_list, task_list;
static struct berth_free_resources capacities[MAX_CLASSES];
static const struct row *class_rows[MAX_CLASSES];
static uint32_t class_sizes[MAX_CLASSES];
static struct node nodes[MAX_NODES];
static struct task tasks[MAX_TASKS];
static struct job jobs[MAX_TASKS];
static uint32_t class_count, node_count;
static double cluster_size;
static uint64_t random_state;

static _Noreturn void fail(const char *subject, const char *problem)
{
	fprintf(stderr, "%s: %s\n", subject, problem);
	exit(EXIT_FAILURE);
}

static uint32_t random_below(uint32_t n)
{
	uint64_t mixed = random_state += UINT64_C(0x9e3779b97f4a7c15);

	mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
	return (uint32_t)((mixed >> 32) * n >> 32);
}

static double nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Columns: name, cpu_milli, memory_mib, GPUs; then a node's model, or gpu_milli and gpu_spec. */
static void read_list(struct list *list, const char *path, bool of_tasks)
{
	gzFile file = gzopen(path, "r");
	char line[512];

	if (!file || !gzgets(file, line, sizeof(line)))
		fail(path, "cannot be read");
	while (gzgets(file, line, sizeof(line))) {
		const char *fields[6];
		char *rest = line;

		if (list->count == MAX_TASKS)
			fail(path, "too many rows");
		for (int i = 0; i < 6; i++)
			fields[i] = rest ? strsep(&rest, ",\r\n") : "";

		struct row *row = &list->rows[list->count++];

		row->cpu_milli = (uint32_t)strtoul(fields[1], NULL, 10);
		row->memory = strtoull(fields[2], NULL, 10);
		row->gpus = (uint32_t)strtoul(fields[3], NULL, 10);
		row->gpu_milli = of_tasks ? (uint32_t)strtoul(fields[4], NULL, 10) : 0;
		snprintf(row->models, sizeof(row->models), "|%s|", fields[of_tasks ? 5 : 4]);
		if (!row->cpu_milli && !of_tasks)
			fail(path, "a node has no CPUs");
		if (row->gpus > BERTH_PACKING_DEVICES)
			fail(path, "too many GPUs in a row");
	}
	if (gzclose(file) != Z_OK || !list->count)
		fail(path, "is empty or cut short");
}

static uint32_t class_of(const struct row *row, uint32_t cpu_unit)
{
	for (uint32_t k = 0; k < class_count; k++)
		if (class_rows[k]->cpu_milli == row->cpu_milli &&
		    class_rows[k]->memory == row->memory && class_rows[k]->gpus == row->gpus &&
		    !strcmp(class_rows[k]->models, row->models))
			return k;
	if (class_count == MAX_CLASSES)
		fail("nodes", "too many kinds");
	class_rows[class_count] = row;
	class_sizes[class_count] = 0;
	capacities[class_count] = (struct berth_free_resources){ .node_class = class_count,
								 .cpus = row->cpu_milli / cpu_unit,
								 .memory = row->memory,
								 .gpus = row->gpus };
	return class_count++;
}

static struct task task_of(const struct row *row, bool shares, uint32_t cpu_unit, bool by_gpus)
{
	struct task task = { .footprint = { .memory = row->memory, .gpus = row->gpus } };

	task.footprint.cpus = row->cpu_milli ? (row->cpu_milli + cpu_unit - 1) / cpu_unit : 1;
	task.size = by_gpus ? row->gpus : task.footprint.cpus;
	if (shares && row->gpus == 1 && row->gpu_milli && row->gpu_milli < WHOLE_GPU) {
		task.footprint.gpus = 0;
		task.footprint.share = (row->gpu_milli + 9) / 10 * 10;
		task.size = (double)row->gpu_milli / WHOLE_GPU;
	}
	for (uint32_t k = 0; k < class_count; k++)
		if (!strcmp(row->models, "||") || strstr(row->models, class_rows[k]->models))
			task.footprint.classes |= UINT64_C(1) << k;
	return task;
}

/* Churn runs on every so many nodes, and fill on all that have GPUs. False if there are none. */
static bool set_up(const struct experiment *experiment, uint32_t every)
{
	uint32_t cpu_unit = experiment->shares ? 250 : 1000;
	double cpus = 0, gpus = 0, asked = 0;

	class_count = node_count = 0;
	for (uint32_t i = 0; i < node_list.count; i++) {
		if (experiment->load > 0 ? i % every : !node_list.rows[i].gpus)
			continue;
		if (node_count == MAX_NODES)
			fail("nodes", "too many");

		const struct berth_free_resources *empty =
			&capacities[class_of(&node_list.rows[i], cpu_unit)];

		class_sizes[empty->node_class]++;
		nodes[node_count++] = (struct node){ .resources = *empty };
		cpus += empty->cpus;
		gpus += empty->gpus;
	}
	cluster_size = gpus > 0 ? gpus : cpus;
	for (uint32_t i = 0; i < task_list.count; i++) {
		tasks[i] = task_of(&task_list.rows[i], experiment->shares, cpu_unit, gpus > 0);
		asked += tasks[i].size;
	}
	return node_count && asked > 0;
}

/* The tightest shared GPU that has `share` free, or partial_count. */
static uint32_t tightest_part(const struct berth_free_resources *resources, uint32_t share)
{
	uint32_t best = resources->partial_count;

	for (uint32_t i = 0; i < resources->partial_count; i++)
		if (resources->partial[i] >= share &&
		    (best == resources->partial_count ||
		     resources->partial[i] < resources->partial[best]))
			best = i;
	return best;
}

static bool fits(const struct berth_free_resources *resources,
		 const struct berth_footprint *footprint)
{
	if (resources->gpus < footprint->gpus || resources->cpus < footprint->cpus ||
	    resources->memory < footprint->memory ||
	    !(footprint->classes >> resources->node_class & 1))
		return false;
	return !footprint->share || resources->gpus ||
	       tightest_part(resources, footprint->share) < resources->partial_count;
}

static void share_out(struct node *node, uint32_t device, int change)
{
	struct berth_free_resources *resources = &node->resources;

	resources->gpus -= !node->used[device];
	node->used[device] = (uint16_t)(node->used[device] + change);
	resources->gpus += !node->used[device];
	resources->partial_count = 0;
	for (uint8_t d = 0; d < BERTH_PACKING_DEVICES; d++) {
		if (!node->used[d])
			continue;
		node->devices[resources->partial_count] = d;
		resources->partial[resources->partial_count++] = WHOLE_GPU - node->used[d];
	}
}

static void start(struct job *job, uint32_t part)
{
	const struct berth_footprint *footprint = &job->task->footprint;
	struct node *node = job->node;

	node->resources.cpus -= footprint->cpus;
	node->resources.memory -= footprint->memory;
	node->resources.gpus -= footprint->gpus;
	if (!footprint->share)
		return;
	if (part < node->resources.partial_count)
		job->device = node->devices[part];
	else
		while (node->used[job->device])
			job->device++;
	share_out(node, job->device, (int)footprint->share);
}

static void end(const struct job *job)
{
	const struct berth_footprint *footprint = &job->task->footprint;

	if (!job->node)
		return;
	job->node->resources.cpus += footprint->cpus;
	job->node->resources.memory += footprint->memory;
	job->node->resources.gpus += footprint->gpus;
	if (footprint->share)
		share_out(job->node, job->device, -(int)footprint->share);
}

static struct job submit(const struct task *task, const struct experiment *experiment,
			 enum policy policy, struct berth_packing *packing)
{
	struct job job = { .task = task };
	uint32_t best_weight = UINT32_MAX, best_part = 0;
	int64_t best_cost = 0;
	uint64_t empty_classes_tried = 0;

	berth_packing_learn(packing, &task->footprint, 1);
	for (uint32_t n = 0; n < node_count; n++) {
		const struct berth_free_resources *resources = &nodes[n].resources;
		uint32_t weight = experiment->weights ? capacities[resources->node_class].gpus : 0;
		uint64_t empty =
			(uint64_t)(resources->cpus == capacities[resources->node_class].cpus)
			<< resources->node_class;

		if (weight > best_weight || empty & empty_classes_tried ||
		    !fits(resources, &task->footprint))
			continue;
		empty_classes_tried |= empty;

		uint32_t part = tightest_part(resources, task->footprint.share);
		int64_t cost = policy == BEST_FIT ? resources->cpus : 0;

		if (policy == BERTH)
			cost = berth_packing_cost(packing, resources, &task->footprint, &part);
		if (weight < best_weight || cost < best_cost) {
			job.node = &nodes[n];
			best_weight = weight;
			best_cost = cost;
			best_part = part;
		}
	}
	if (job.node)
		start(&job, best_part);
	return job;
}

/* Returns the part of what was asked for that was turned away. */
static double churn(const struct experiment *experiment, enum policy policy,
		    struct berth_packing *packing)
{
	double asked = 0, demand = 0, refused = 0;
	uint32_t present = 0;

	for (int i = 0; i < CHURN_REQUESTS; i++) {
		const struct task *task = &tasks[random_below(task_list.count)];

		asked += task->size;
		demand += task->size;
		while (present && demand > experiment->load * cluster_size) {
			struct job *leaving = &jobs[random_below(present)];

			demand -= leaving->task->size;
			end(leaving);
			*leaving = jobs[--present];
		}
		jobs[present] = submit(task, experiment, policy, packing);
		if (!jobs[present++].node)
			refused += task->size;
	}
	return asked > 0 ? refused / asked : 0;
}

/* Submits the list shuffled and then random tasks, and returns the part of the GPUs allocated. */
static double fill(const struct experiment *experiment, enum policy policy,
		   struct berth_packing *packing)
{
	double asked = 0, allocated = 0;

	for (uint32_t i = 0; i < task_list.count; i++) {
		uint32_t other = random_below(i + 1);

		jobs[i] = jobs[other];
		jobs[other].task = &tasks[i];
	}
	for (uint32_t i = 0; asked < FILL_DEMAND * cluster_size; i++) {
		const struct task *task =
			i < task_list.count ? jobs[i].task : &tasks[random_below(task_list.count)];

		asked += task->size;
		if (submit(task, experiment, policy, packing).node)
			allocated += task->size;
	}
	return allocated / cluster_size;
}

static struct berth_packing *new_packing(void)
{
	struct berth_packing *packing = berth_packing_create(capacities, class_sizes, class_count);

	if (!packing)
		fail("packing", "out of memory");
	return packing;
}

static void compare(const struct experiment *experiment, uint32_t every, uint32_t first_seed,
		    uint32_t seeds)
{
	if (!seeds || !set_up(experiment, every))
		return;
	printf("%-32s", experiment->name);
	for (enum policy policy = 0; policy < POLICIES; policy++) {
		double sum = 0, least = 100, most = 0;

		for (uint32_t seed = 0; seed < seeds; seed++) {
			set_up(experiment, every);
			random_state = first_seed + seed;

			struct berth_packing *packing = new_packing();
			double percent = 100 * (experiment->load > 0 ? churn : fill)(
						       experiment, policy, packing);

			berth_packing_destroy(packing);
			sum += percent;
			least = percent < least ? percent : least;
			most = percent > most ? percent : most;
		}
		printf("%10.2f", sum / seeds);
		if (policy == BERTH)
			printf("  (%.2f to %.2f)\n", least, most);
	}
}

/* Times the calls on a cluster as churn leaves it. */
static void time_calls(const struct experiment *experiment, uint32_t every)
{
	if (!set_up(experiment, every))
		return;

	struct berth_packing *packing = new_packing();
	double calls = 0, costing = 0;

	churn(experiment, BERTH, packing);
	for (uint32_t n = 0; n < node_count; n++) {
		uint32_t count = 0, part;

		for (uint32_t i = 0; i < task_list.count; i++)
			if (fits(&nodes[n].resources, &tasks[i].footprint))
				jobs[count++].task = &tasks[i];
		costing -= nanoseconds();
		for (uint32_t i = 0; i < count; i++)
			berth_packing_cost(packing, &nodes[n].resources, &jobs[i].task->footprint,
					   &part);
		costing += nanoseconds();
		calls += count;
	}

	double began = nanoseconds();

	for (uint32_t i = 0; i < task_list.count; i++)
		berth_packing_learn(packing, &tasks[i].footprint, 1);
	printf("%s: %.0f ns a cost, %.0f ns to learn a job\n",
	       experiment->shares ? "shares" : "whole GPUs", calls > 0 ? costing / calls : 0,
	       (nanoseconds() - began) / task_list.count);
	berth_packing_destroy(packing);
}

int main(int argc, char **argv)
{
	static const char usage[] =
		"packing [-c CHURN_SEEDS] [-f FILL_SEEDS] [-s FIRST_SEED] [-e EVERY] NODES TASKS";
	static const struct experiment whole = { "churn, % turned away", 0.95, false, false };
	static const struct experiment weighted = { "  with weights", 0.95, false, true };
	static const struct experiment shared = { "  with shares", 0.90, true, false };
	static const struct experiment filled = { "fill, % allocated", 0, true, false };
	uint32_t churn_seeds = 20, fill_seeds = 3, first_seed = 1, every = 8;

	for (int option; (option = getopt(argc, argv, "c:f:s:e:")) != -1;) {
		if (option == '?')
			fail("usage", usage);
		*(option == 'c'	  ? &churn_seeds
		  : option == 'f' ? &fill_seeds
		  : option == 's' ? &first_seed
				  : &every) = (uint32_t)strtoul(optarg, NULL, 10);
	}
	if (argc - optind != 2 || !every)
		fail("usage", usage);
	read_list(&node_list, argv[optind], false);
	read_list(&task_list, argv[optind + 1], true);

	printf("%-32s%10s%10s%10s\n", "", "first fit", "best fit", "Berth");
	compare(&whole, every, first_seed, churn_seeds);
	compare(&weighted, every, first_seed, churn_seeds);
	compare(&shared, every, first_seed, churn_seeds);
	compare(&filled, every, first_seed, fill_seeds);
	time_calls(&whole, every);
	time_calls(&shared, every);
	return EXIT_SUCCESS;
}
