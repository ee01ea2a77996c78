/* SPDX-License-Identifier: GPL-2.0-or-later */
/* berth layout: shows which node srun would give each task. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/layout/lists.h"
#include "slurm/compat/libslurm.h"
#include "cli/text.h"

#define PAGE_WIDTH 80

static const char usage[] =
	"Usage: berth layout --nodes HOSTS --cpus COUNTS [-n TASKS] [-c CPUS] [-m DIST] [--json]\n\n"
	"Shows which node srun would give each task of a step. It needs no cluster.\n\n"
	"  --nodes HOSTS            the allocation's nodes, such as 'n[1-3]'\n"
	"  --cpus COUNTS            its CPUs on each: 4,4,2 or '4(x2),2', or one number for all\n"
	"  -n, --ntasks N           by default, one on each node\n"
	"  -c, --cpus-per-task N    or COUNTS, if they differ by node\n"
	"  --ntasks-per-node N\n"
	"  -m, --distribution DIST  block, cyclic, plane=SIZE or arbitrary; ',Pack' or ',NoPack'\n"
	"  -w, --nodelist HOSTS     for arbitrary: each task's host, or a file of them;\n"
	"                           by default, the file SLURM_HOSTFILE or else --nodes\n"
	"  -O, --overcommit         as in srun\n"
	"  --pack-nodes             as if the cluster had CR_Pack_Nodes\n"
	"  --json                   print the layout as JSON\n";

struct options {
	const char *nodes, *cpus, *cpus_per_task, *hosts;
	bool json, overcommit;
	struct berth_step step;
};

static void read_distribution(struct berth_distribution *distribution, const char *text)
{
	const char *size = is_one_of(text, "plane") ? getenv("SLURM_DIST_PLANESIZE") : NULL;
	char *whole = format_text("%s%s%s", text, size ? "=" : "", size ? size : "");
	const char *fault = berth_distribution_parse(distribution, whole);

	free(whole);
	if (fault)
		refuse(EXIT_USAGE, "-m %s: %s", text, fault);
}

static void parse_options(struct options *options, int argc, char **argv)
{
	static const struct option known[] = {
		{ "nodes", required_argument, NULL, 'N' },
		{ "cpus", required_argument, NULL, 'C' },
		{ "ntasks", required_argument, NULL, 'n' },
		{ "cpus-per-task", required_argument, NULL, 'c' },
		{ "ntasks-per-node", required_argument, NULL, 'T' },
		{ "tasks-per-node", required_argument, NULL, 'T' },
		{ "distribution", required_argument, NULL, 'm' },
		{ "nodelist", required_argument, NULL, 'w' },
		{ "overcommit", no_argument, NULL, 'O' },
		{ "pack-nodes", no_argument, NULL, 'P' },
		{ "json", no_argument, NULL, 'J' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct berth_step *step = &options->step;

	for (int option; (option = next_option(argc, argv, "n:c:m:w:Oh", known)) != -1;) {
		switch (option) {
		case 'N':
			options->nodes = optarg;
			break;
		case 'C':
			options->cpus = optarg;
			break;
		case 'n':
			step->tasks = parse_number("-n", optarg, 1, BERTH_LAYOUT_MAX_TASKS);
			break;
		case 'c':
			options->cpus_per_task = optarg;
			break;
		case 'T':
			step->tasks_per_node = parse_number("--ntasks-per-node", optarg, 1,
							    BERTH_LAYOUT_MAX_TASKS);
			break;
		case 'm':
			read_distribution(&step->distribution, optarg);
			break;
		case 'w':
			options->hosts = optarg;
			break;
		case 'O':
			options->overcommit = true;
			break;
		case 'P':
			step->pack_nodes = true;
			break;
		case 'J':
			options->json = true;
			break;
		default:
			fputs(usage, stdout);
			exit(EXIT_SUCCESS);
		}
	}
	if (optind < argc)
		refuse(EXIT_USAGE, "layout takes only options, not '%s'", argv[optind]);
}

/* Reads the nodes, and for an arbitrary distribution the host of each task. */
static void read_nodes(struct options *options, struct name_set *name_set, struct hosts *hosts)
{
	struct berth_step *step = &options->step;
	const char *file = options->hosts ? NULL : getenv("SLURM_HOSTFILE");

	if (file && *file)
		step->distribution = (struct berth_distribution){ .nodes = BERTH_SPREAD_ARBITRARY };
	else
		file = options->hosts && strchr(options->hosts, '/') ? options->hosts : NULL;

	bool arbitrary = step->distribution.nodes == BERTH_SPREAD_ARBITRARY;

	if (options->hosts && !arbitrary)
		refuse(EXIT_USAGE,
		       "-w goes with -m arbitrary; the allocation's nodes go after --nodes");
	if (options->nodes)
		read_hosts(hosts, name_set, "--nodes", options->nodes);
	if (hosts->count > name_set->count && (!arbitrary || file || options->hosts))
		refuse(EXIT_USAGE, "--nodes names a node twice");
	if (file || options->hosts) {
		name_set->closed = options->nodes;
		free(hosts->at);
		*hosts = (struct hosts){ 0 };
		if (file)
			read_host_file(hosts, name_set, file);
		else
			read_hosts(hosts, name_set, "-w", options->hosts);
	}
	if (!hosts->count)
		refuse(EXIT_USAGE, "%s names no host; see 'berth layout --help'",
		       file		? file
		       : options->hosts ? "-w"
					: "--nodes");
	step->names = (const char *const *)name_set->names;
	step->node_count = (uint32_t)name_set->count;
	step->hosts = hosts->at;
}

/* At the width of -c, and with room for one on every node. */
static bool tasks_all_fit(const struct berth_step *step)
{
	uint64_t room = 0;

	if (step->cpus_per_task.length != 1)
		return true;
	for (uint32_t run = 0; run < step->cpus.length; run++) {
		uint64_t each = step->cpus.values[run] / step->cpus_per_task.values[0];

		if (!each)
			return false;
		room += each * step->cpus.repeats[run];
	}
	return room >= step->tasks;
}

static void read_sizes(struct options *options, const struct hosts *hosts)
{
	struct berth_step *step = &options->step;
	bool arbitrary = step->distribution.nodes == BERTH_SPREAD_ARBITRARY;
	uint64_t most = (uint64_t)step->tasks_per_node * step->node_count;

	if (options->cpus)
		step->cpus = read_counts("--cpus", options->cpus, step->node_count);
	else if (!arbitrary)
		refuse(EXIT_USAGE, "--cpus is missing; see 'berth layout --help'");
	if (options->cpus_per_task)
		step->cpus_per_task = read_counts("-c", options->cpus_per_task, step->node_count);
	if (!step->tasks && arbitrary)
		step->tasks = (uint32_t)hosts->count;
	else if (!step->tasks)
		step->tasks = most ? (most < UINT32_MAX ? most : UINT32_MAX) : step->node_count;
	if (arbitrary && step->tasks != hosts->count)
		refuse(EXIT_USAGE, "-m arbitrary needs one host for each of %s, and has %zu",
		       counted(step->tasks, "task").text, hosts->count);
	if (most && step->tasks > most)
		refuse(EXIT_USAGE, "%s do not fit on %s with --ntasks-per-node=%u",
		       counted(step->tasks, "task").text, counted(step->node_count, "node").text,
		       step->tasks_per_node);
	if (!STEPS_KEEP_CPUS_PER_TASK && (options->overcommit || !tasks_all_fit(step)))
		step->cpus_per_task.length = 0;
}

/* Streamed, so that memory does not hold an object for every task. */
static void print_json(const struct berth_layout *layout)
{
	fputs("{\"nodes\": [", stdout);
	for (uint32_t node = 0; node < berth_layout_node_count(layout); node++) {
		json_t *name = allocated(json_string(berth_layout_node_name(layout, node)));
		uint32_t count;
		const uint32_t *tasks = berth_layout_tasks_on(layout, node, &count);

		printf("%s{\"name\": ", node ? ", " : "");
		json_dumpf(name, stdout, JSON_ENCODE_ANY);
		json_decref(name);
		fputs(", \"tasks\": [", stdout);
		for (uint32_t i = 0; i < count; i++)
			printf(i ? ", %u" : "%u", tasks[i]);
		fputs("]}", stdout);
	}
	puts("]}");
}

/* A run of more than three tasks becomes a range. */
static void print_tasks(const uint32_t *tasks, uint32_t count, int indent)
{
	int column = indent;

	for (uint32_t i = 0, last; i < count; i = last + 1) {
		for (last = i; last + 1 < count && tasks[last + 1] == tasks[last] + 1;)
			last++;
		last = last - i < 3 ? i : last;
		if (i && column > PAGE_WIDTH - (int)sizeof(" 16777215-16777215"))
			column = printf("\n%*s", indent, "") - 1;
		column += printf(" %u", tasks[i]);
		column += last > i ? printf("-%u", tasks[last]) : 0;
	}
	putchar('\n');
}

static void print_text(const struct berth_layout *layout)
{
	int width = (int)strlen("node");

	for (uint32_t node = 0; node < berth_layout_node_count(layout); node++)
		if ((int)strlen(berth_layout_node_name(layout, node)) > width)
			width = (int)strlen(berth_layout_node_name(layout, node));
	printf("%-*s  tasks  ranks\n", width, "node");
	for (uint32_t node = 0; node < berth_layout_node_count(layout); node++) {
		uint32_t count;
		const uint32_t *tasks = berth_layout_tasks_on(layout, node, &count);

		print_tasks(tasks, count,
			    printf("%-*s %6u%s", width, berth_layout_node_name(layout, node), count,
				   count ? " " : ""));
	}
}

int layout_main(int argc, char **argv)
{
	/* These live as long as the process. */
	static struct options options;
	static struct name_set name_set;
	static struct hosts hosts;
	struct berth_layout *layout;

	parse_options(&options, argc, argv);
	read_nodes(&options, &name_set, &hosts);
	read_sizes(&options, &hosts);

	const char *fault = berth_layout_create(&layout, &options.step);

	if (fault)
		refuse(EXIT_USAGE, "%s", fault);
	if (options.json)
		print_json(layout);
	else
		print_text(layout);
	berth_layout_destroy(layout);
	finish_output();
	return EXIT_SUCCESS;
}
