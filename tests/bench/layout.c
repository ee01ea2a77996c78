/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Times the layout of a million tasks on 10,000 nodes. */
#include <berth/layout.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define NODES 10000
#define TASKS 1000000
#define RUNS 9

enum phase {
	CREATE,
	LOOK_UP,
	COPY,
	PACK,
	UNPACK,
	PHASES,
};

static double milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void check(const char *fault)
{
	if (fault)
		errx(EXIT_FAILURE, "%s", fault);
}

static void run_once(const struct berth_step *step, double *best)
{
	static char bytes[5 * TASKS];
	struct berth_layout *layout, *unpacked;
	double marks[PHASES + 1] = { milliseconds() };

	check(berth_layout_create(&layout, step));
	marks[CREATE + 1] = milliseconds();
	for (uint32_t task = 0; task < TASKS; task++)
		check(*berth_layout_host_of(layout, task) == 'n' ? NULL : "wrong name");
	marks[LOOK_UP + 1] = milliseconds();

	struct berth_layout *copy = berth_layout_copy(layout);

	check(copy ? NULL : "out of memory");
	marks[COPY + 1] = milliseconds();

	size_t size = berth_layout_pack(bytes, sizeof(bytes), copy);

	marks[PACK + 1] = milliseconds();
	check(berth_layout_unpack(&unpacked, bytes, size));
	marks[UNPACK + 1] = milliseconds();
	for (int phase = 0; phase < PHASES; phase++)
		if (best[phase] == 0 || marks[phase + 1] - marks[phase] < best[phase])
			best[phase] = marks[phase + 1] - marks[phase];
	berth_layout_destroy(layout);
	berth_layout_destroy(copy);
	berth_layout_destroy(unpacked);
}

static void time_step(struct berth_step step, const char *distribution, const char *note)
{
	double best[PHASES] = { 0 };

	check(berth_distribution_parse(&step.distribution, distribution));
	for (int run = 0; run < RUNS; run++)
		run_once(&step, best);
	printf("%-10s %-13s", distribution, note);
	for (int phase = 0; phase < PHASES; phase++)
		printf(" %8.2f", best[phase]);
	putchar('\n');
}

int main(void)
{
	static const char *const kinds[] = { "block", "block,Pack", "cyclic", "plane=4",
					     "arbitrary" };
	static char text[NODES][8];
	static const char *names[NODES];
	static uint32_t cpus[NODES], hosts[TASKS];
	struct berth_step step = {
		.node_count = NODES,
		.names = names,
		.tasks = TASKS,
		.cpus = { NODES, cpus, NULL },
		.hosts = hosts,
	};

	for (uint32_t node = 0; node < NODES; node++) {
		snprintf(text[node], sizeof(text[node]), "n%u", node);
		names[node] = text[node];
		cpus[node] = 64 + 32 * (node % 4);
	}
	for (uint32_t task = 0; task < TASKS; task++)
		hosts[task] = task * UINT64_C(7919) % NODES;
	printf("%d tasks on %d nodes: milliseconds, best of %d\n%-24s %8s %8s %8s %8s %8s\n", TASKS,
	       NODES, RUNS, "", "create", "look up", "copy", "pack", "unpack");
	for (size_t i = 0; i < sizeof(kinds) / sizeof(*kinds); i++)
		time_step(step, kinds[i], "");

	/* Going round all the nodes for every task of the large one would take tasks times nodes.
	 */
	step.cpus =
		(struct berth_counts){ 2, (uint32_t[]){ TASKS, 1 }, (uint32_t[]){ 1, NODES - 1 } };
	time_step(step, "cyclic", "one huge node");
	return EXIT_SUCCESS;
}
