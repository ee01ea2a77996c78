/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tasks are laid over a box's *places*: its nodes, or on midplanes its cnodes. */
#include "cli/block/launch.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/text.h"
#include "torus/geometry/cnodes.h"

#define PREFIX "BERTH_STEP_"
#define VARIABLES PREFIX "CORNER," PREFIX "GEOMETRY," PREFIX "CNODES," PREFIX "TASK_CNODES"
/* Linux allows one variable 128 KiB. */
#define MOST_LISTED_TASKS 16384

/* A command line in the making. */
struct srun {
	const struct launch *launch;
	const struct box_search *search;
	const struct step_box *box;
	uint32_t places_per_node, cpus_per_place;
	struct berth_layout *layout;
	char **words;
	size_t count;
};

static const char *option_or_variable(const struct launch *launch, enum berth_srun_option option,
				      const char *variable)
{
	return launch->options.values[option] ? launch->options.values[option] : getenv(variable);
}

static uint32_t count_in(const char *option, const char *text, uint32_t most)
{
	return text ? parse_number(option, text, 1, most) : 0;
}

static bool allows_whole_nodes(const struct launch *launch)
{
	return !option_or_variable(launch, BERTH_SRUN_EXACT, "SLURM_EXACT") &&
	       !option_or_variable(launch, BERTH_SRUN_CPUS_PER_TASK, "SLURM_CPUS_PER_TASK") &&
	       !option_or_variable(launch, BERTH_SRUN_OVERLAP, "SLURM_OVERLAP") &&
	       !getenv("SRUN_CPUS_PER_TASK") && !getenv("SLURM_EXCLUSIVE") &&
	       !getenv("SLURM_THREADS_PER_CORE") && !getenv("SLURM_CPUS_PER_GPU");
}

struct launch read_launch(char **words)
{
	struct launch launch = { .words = words, .command = words };

	while (*launch.command && strcmp(*launch.command, "--") != 0)
		launch.command++;
	if (!*launch.command || !launch.command[1])
		refuse(EXIT_USAGE, "run needs -- and a command: berth block run 4 -- hostname");
	*launch.command++ = NULL;
	launch.options = berth_srun_options_of(words);

	const char *const *values = launch.options.values;
	const char *spread =
		option_or_variable(&launch, BERTH_SRUN_DISTRIBUTION, "SLURM_DISTRIBUTION");
	const char *cause = spread ? berth_distribution_parse(&launch.distribution, spread) : NULL;

	if (launch.options.command)
		refuse(EXIT_USAGE, "'%s' is no option of srun's; the command goes after --",
		       launch.options.command);
	if (values[BERTH_SRUN_NODE_COUNT] || values[BERTH_SRUN_WHICH_NODES])
		refuse(EXIT_USAGE,
		       "the box decides the nodes: leave out -N, -w, -F, -x, -r and -C");
	if (values[BERTH_SRUN_JOB])
		refuse(EXIT_USAGE, "give the job before the shape: berth block run --job ID ...");
	if (!cause && launch.distribution.nodes == BERTH_SPREAD_ARBITRARY)
		cause = "the box decides the nodes";
	if (cause && values[BERTH_SRUN_DISTRIBUTION])
		refuse(EXIT_USAGE, "--distribution=%s: %s", spread, cause);
	if (cause)
		launch.distribution = (struct berth_distribution){ 0 };
	launch.tasks = count_in("--ntasks", values[BERTH_SRUN_TASKS], BERTH_LAYOUT_MAX_TASKS);
	launch.tasks_per_node =
		count_in("--ntasks-per-node", values[BERTH_SRUN_TASKS_PER_NODE], UINT16_MAX);
	launch.cpus_per_task = count_in(
		"--cpus-per-task",
		option_or_variable(&launch, BERTH_SRUN_CPUS_PER_TASK, "SRUN_CPUS_PER_TASK"),
		UINT16_MAX);
	launch.whole_nodes = allows_whole_nodes(&launch);
	return launch;
}

static void add(struct srun *srun, char *word)
{
	*APPEND(srun->words, srun->count) = word;
}

static bool on_midplanes(const struct srun *srun)
{
	return srun->search->model->site->midplane;
}

static uint32_t task_count(const struct srun *srun, uint32_t places)
{
	const struct launch *launch = srun->launch;
	uint64_t each = launch->tasks_per_node;

	/* The job's own count is for a midplane, and the user's for a cnode, as on Blue Gene/Q. */
	if (!each && !on_midplanes(srun))
		each = count_in("SLURM_NTASKS_PER_NODE", getenv("SLURM_NTASKS_PER_NODE"),
				UINT16_MAX);
	if (launch->tasks_per_node && launch->tasks > each * places)
		refuse(EXIT_FAILURE, "the box holds only %u tasks at that --ntasks-per-node",
		       (uint32_t)each * places);
	return launch->tasks ? launch->tasks : MIN(MAX(each, 1) * places, UINT32_MAX);
}

/* 0 if nothing says. A job's own count says nothing of cnodes. */
static uint32_t cpus_per_task(const struct srun *srun)
{
	if (srun->launch->cpus_per_task || on_midplanes(srun))
		return srun->launch->cpus_per_task;
	return count_in("SLURM_CPUS_PER_TASK", getenv("SLURM_CPUS_PER_TASK"), UINT16_MAX);
}

static void lay_out(struct srun *srun)
{
	const struct launch *launch = srun->launch;
	const struct live *live = srun->search->model->live;
	uint32_t places = srun->box->node_count * srun->places_per_node;
	uint32_t tasks = task_count(srun, places);
	uint32_t width = cpus_per_task(srun) ?: 1;
	uint32_t used = MIN(places, tasks);
	const char **names = allocated(calloc(used, sizeof(char *)));
	uint32_t *cpus = allocated(calloc(used, sizeof(uint32_t)));
	uint64_t room = 0;

	for (uint32_t place = 0; place < used; place++) {
		const node_info_t *node =
			&live->nodes->node_array[srun->box->nodes[place / srun->places_per_node]];

		names[place] = node->name;
		srun->cpus_per_place = on_midplanes(srun) ? node->cpus / BERTH_CNODES : node->cpus;
		cpus[place] = launch->tasks_per_node
				      ? MIN(srun->cpus_per_place, launch->tasks_per_node * width)
				      : srun->cpus_per_place;
		room += cpus[place] / width;
	}
	if (tasks > room && !option_or_variable(launch, BERTH_SRUN_OVERCOMMIT, "SLURM_OVERCOMMIT"))
		refuse(EXIT_FAILURE, "the box has CPUs for %s, not %u; see srun's --overcommit",
		       counted(room, "task").text, tasks);

	struct berth_step step = {
		.node_count = used,
		.names = names,
		.tasks = tasks,
		.cpus = { used, cpus, NULL },
		.cpus_per_task = { 1, &width, &used },
		.distribution = launch->distribution,
		.pack_nodes = PACKS_NODES(live->conf),
	};
	const char *cause = berth_layout_create(&srun->layout, &step);

	if (cause)
		refuse(EXIT_FAILURE, "cannot lay out the tasks: %s", cause);
	free(cpus);
	free(names);
}

/* In a file without a name, since a list of the tasks' hosts can outgrow a command line. */
static char *write_hosts(const struct berth_layout *layout, bool by_task)
{
	int fd = memfd_create("hosts", 0);
	FILE *out = fd < 0 ? NULL : fdopen(dup(fd), "w");
	uint32_t count =
		by_task ? berth_layout_task_count(layout) : berth_layout_node_count(layout);

	if (!out)
		err(EXIT_FAILURE, "cannot make a list of hosts");
	for (uint32_t i = 0; i < count; i++)
		fprintf(out, "%s\n",
			by_task ? berth_layout_host_of(layout, i)
				: berth_layout_node_name(layout, i));
	finish_file(out, "a list of hosts");
	return format_text("--nodelist=/proc/self/fd/%d", fd);
}

static void add_nodes(struct srun *srun)
{
	const struct berth_distribution *asked = &srun->launch->distribution;
	/* Slurm cannot have an order of sockets beside a list of the tasks' hosts. */
	bool by_task = on_midplanes(srun) || !(asked->sockets || asked->cores);

	add(srun, format_text("--ntasks=%u", berth_layout_task_count(srun->layout)));
	add(srun, write_hosts(srun->layout, by_task));
	add(srun, by_task ? "--distribution=arbitrary"
			  : format_text("--nodes=%u", berth_layout_node_count(srun->layout)));
	if (!on_midplanes(srun) && srun->launch->whole_nodes)
		add(srun, "--whole");
	/* Which of the variables srun reads depends on its release. */
	if (cpus_per_task(srun))
		add(srun, format_text("--cpus-per-task=%u", cpus_per_task(srun)));
}

static uint32_t most_tasks_in_a_place(const struct berth_layout *layout)
{
	uint32_t most = 1;

	for (uint32_t place = 0, count; berth_layout_tasks_on(layout, place, &count); place++)
		most = MAX(most, count);
	return most;
}

/* By default a step would keep the job's other steps from all its CPUs and memory there. */
static void add_share_of_midplane(struct srun *srun)
{
	const struct launch *launch = srun->launch;
	struct berth_cnode_box all = berth_placement_box(&srun->search->job->place);
	uint64_t memory = strtoull(getenv("SLURM_MEM_PER_NODE") ?: "0", NULL, 10);
	uint32_t width = srun->cpus_per_place / most_tasks_in_a_place(srun->layout);

	add(srun, "--exact");
	if (!launch->cpus_per_task)
		add(srun, format_text("--cpus-per-task=%u", MAX(width, 1)));
	/* The user's was for a cnode. */
	if (launch->tasks_per_node)
		add(srun, format_text("--ntasks-per-node=%u",
				      launch->tasks_per_node * srun->places_per_node));
	memory = memory * srun->places_per_node / berth_cnode_box_size(&all);
	if (memory && !launch->options.values[BERTH_SRUN_MEMORY])
		add(srun, format_text("--mem=%llu", (unsigned long long)memory));
}

static void set_variable(const char *name, const char *value)
{
	if (value ? setenv(name, value, true) : unsetenv(name))
		allocated(NULL);
}

/* NULL if there are too many. */
static char *list_task_cnodes(const struct srun *srun)
{
	uint32_t tasks = berth_layout_task_count(srun->layout);
	size_t each = BERTH_CNODE_DIMS + 1;

	if (tasks > MOST_LISTED_TASKS)
		return NULL;

	char *list = allocated(malloc(tasks * each + BERTH_CNODE_BOX_TEXT));

	for (uint32_t task = 0; task < tasks; task++) {
		uint32_t place = berth_layout_node_of(srun->layout, task) % srun->places_per_node;
		struct berth_cnode_box cnode = berth_cnode_in(&srun->box->cnodes, place);

		berth_cnode_box_format(list + task * each, &cnode);
		list[task * each + BERTH_CNODE_DIMS] = task + 1 < tasks ? ',' : '\0';
	}
	return list;
}

static void add_environment(struct srun *srun, const char *cnodes)
{
	const char *exported =
		option_or_variable(srun->launch, BERTH_SRUN_EXPORT, "SLURM_EXPORT_ENV");
	char *task_cnodes = on_midplanes(srun) ? list_task_cnodes(srun) : NULL;
	char text[BERTH_POINT_TEXT];

	berth_point_format(text, &srun->box->corner);
	set_variable(PREFIX "CORNER", text);
	berth_point_format(text, &srun->box->sides);
	set_variable(PREFIX "GEOMETRY", text);
	set_variable(PREFIX "CNODES", on_midplanes(srun) ? cnodes : NULL);
	set_variable(PREFIX "TASK_CNODES", task_cnodes);
	free(task_cnodes);
	if (exported && is_one_of(exported, "NONE NIL"))
		add(srun, "--export=" VARIABLES);
	else if (exported && !is_one_of(exported, "ALL"))
		add(srun, format_text("--export=%s," VARIABLES, exported));
	/* The job's counts would only contradict the step's. */
	set_variable("SLURM_NTASKS_PER_NODE", NULL);
}

static void add_comment(struct srun *srun, const char *cnodes, const char *token)
{
	const struct block_model *model = srun->search->model;
	uint64_t *nodes = allocated(berth_bits_create(model->site->node_count));

	for (uint32_t i = 0; i < srun->box->node_count; i++)
		berth_bits_set(nodes, srun->box->nodes[i]);

	char *hosts = host_list_of(model, nodes);

	add(srun, format_text("--comment=" BERTH_COMMENT_BOX "%s:%s:%s", cnodes, token, hosts));
	free(hosts);
	free(nodes);
}

char **prepare_srun(const struct launch *launch, const struct box_search *search,
		    const struct step_box *box, const char *token)
{
	struct srun srun = { .launch = launch, .search = search, .box = box };
	char cnodes[BERTH_CNODE_BOX_TEXT] = "";

	srun.places_per_node = on_midplanes(&srun) ? berth_cnode_box_size(&box->cnodes) : 1;
	if (on_midplanes(&srun))
		berth_cnode_box_format(cnodes, &box->cnodes);
	lay_out(&srun);
	add(&srun, "srun");
	add_comment(&srun, cnodes, token);
	/* Of an option that is given twice, srun takes the last. */
	for (char **word = launch->words; *word; word++)
		add(&srun, *word);
	add(&srun, format_text("--jobid=%u", search->job->id));
	add_nodes(&srun);
	if (on_midplanes(&srun))
		add_share_of_midplane(&srun);
	add_environment(&srun, cnodes);
	add(&srun, "--");
	for (char **word = launch->command; *word; word++)
		add(&srun, *word);
	add(&srun, NULL);
	berth_layout_destroy(srun.layout);
	return srun.words;
}
