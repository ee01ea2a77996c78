/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lays out a step: first how many tasks each node gets, and then which. */
#include "table.h"

#include <stdlib.h>
#include <string.h>

struct counts_reader {
	const struct berth_counts *counts;
	uint32_t run, used;
};

static uint64_t least(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static uint32_t repeats_of(const struct berth_counts *counts, uint32_t run)
{
	return counts->repeats ? counts->repeats[run] : 1;
}

static bool covers(const struct berth_counts *counts, uint32_t nodes)
{
	uint64_t covered = 0;

	for (uint32_t run = 0; run < counts->length; run++)
		covered += repeats_of(counts, run);
	return !counts->length || covered == nodes;
}

static uint32_t next_count(struct counts_reader *reader)
{
	if (!reader->counts->length)
		return 1;
	for (; reader->used == repeats_of(reader->counts, reader->run); reader->run++)
		reader->used = 0;
	reader->used++;
	return reader->counts->values[reader->run];
}

/* Even a node with too few CPUs has room for one task. Returns the room on all of them. */
static uint64_t measure_room(struct berth_task_quota *quotas, const struct berth_step *step)
{
	struct counts_reader cpus = { .counts = &step->cpus };
	struct counts_reader widths = { .counts = &step->cpus_per_task };
	bool capped = step->tasks_per_node && step->distribution.nodes != BERTH_SPREAD_PLANE;
	uint64_t total = 0;

	for (uint32_t i = 0; i < step->node_count; i++) {
		uint64_t width = next_count(&widths);

		width += !width;

		uint64_t room = least(next_count(&cpus) / width, step->tasks);

		if (capped)
			room = least(room, step->tasks_per_node * width);
		quotas[i] = (struct berth_task_quota){ .room = room + !room, .stride = 1 };
		total += quotas[i].room;
	}
	return total;
}

/* Returns how many tasks are left. */
static uint64_t give_one_each(struct berth_task_quota *quotas, uint32_t count, uint64_t tasks)
{
	for (uint32_t i = 0; i < count && tasks; i++, tasks--)
		quotas[i].tasks = 1;
	return tasks;
}

/* Tasks for which no node has room go round all the nodes, `stride` at a time. */
static void overfill(struct berth_task_quota *quotas, uint32_t count, uint64_t tasks,
		     uint64_t stride)
{
	uint64_t each = tasks / (count * stride) * stride;

	tasks -= each * count;
	for (uint32_t i = 0; i < count; i++) {
		uint64_t more = least(tasks, stride);

		quotas[i].tasks += each + more;
		tasks -= more;
	}
}

static void count_block(struct berth_task_quota *quotas, const struct berth_step *step)
{
	enum berth_filling filling = step->distribution.filling;
	uint64_t left = step->tasks;

	if (filling == BERTH_FILL_PACK ||
	    (filling == BERTH_FILL_AS_CONFIGURED && step->pack_nodes)) {
		left = give_one_each(quotas, step->node_count, left);
		for (uint32_t i = 0; i < step->node_count; i++)
			left = berth_layout_deal(&quotas[i], 1, left);
	} else {
		left = berth_layout_deal(quotas, step->node_count, left);
	}
	overfill(quotas, step->node_count, left, 1);
}

/* Every node may be overfilled alike, but the small ones reach that point first. */
static void count_cyclic(struct berth_task_quota *quotas, const struct berth_step *step,
			 uint64_t room)
{
	uint64_t excess = step->tasks - least(step->tasks, room);

	for (uint32_t i = 0; i < step->node_count; i++)
		quotas[i].room += (excess + step->node_count - 1) / step->node_count;
	berth_layout_deal(quotas, step->node_count, step->tasks);
}

static void count_plane(struct berth_task_quota *quotas, const struct berth_step *step)
{
	uint32_t plane = step->distribution.plane;
	uint64_t left = give_one_each(quotas, step->node_count, step->tasks);

	for (uint32_t i = 0; i < step->node_count; i++)
		quotas[i].stride = plane;
	/* With planes of one task, Slurm takes no notice of CPUs. */
	if (plane > 1)
		left = berth_layout_deal(quotas, step->node_count, left);
	overfill(quotas, step->node_count, left, plane);
}

/* Goes round the nodes that have tasks still to number, `stride` tasks at a time. */
static void number_tasks(struct berth_layout *layout, struct berth_task_quota *quotas,
			 uint32_t stride)
{
	uint32_t *open = layout->first; /* not yet in use */
	uint32_t open_count = layout->node_count;
	uint32_t task = 0;

	for (uint32_t node = 0; node < open_count; node++)
		open[node] = node;
	while (open_count) {
		uint32_t still_open = 0;

		for (uint32_t i = 0; i < open_count; i++) {
			struct berth_task_quota *quota = &quotas[open[i]];

			for (uint32_t turn = 0; turn < stride && quota->tasks;
			     turn++, quota->tasks--)
				layout->node_of[task++] = open[i];
			if (quota->tasks)
				open[still_open++] = open[i];
		}
		open_count = still_open;
	}
}

static void place_tasks(struct berth_layout *layout, struct berth_task_quota *quotas,
			const struct berth_step *step)
{
	uint64_t room = measure_room(quotas, step);

	switch (step->distribution.nodes) {
	case BERTH_SPREAD_ARBITRARY:
		memcpy(layout->node_of, step->hosts, step->tasks * sizeof(uint32_t));
		break;
	case BERTH_SPREAD_CYCLIC:
		count_cyclic(quotas, step, room);
		number_tasks(layout, quotas, 1);
		break;
	case BERTH_SPREAD_PLANE:
		count_plane(quotas, step);
		number_tasks(layout, quotas, step->distribution.plane);
		break;
	default:
		count_block(quotas, step);
		number_tasks(layout, quotas, UINT32_MAX);
	}
}

static const char *check_step(const struct berth_step *step)
{
	const char *fault = berth_layout_check_size(step->node_count, step->tasks);

	if (fault || (fault = berth_distribution_check(&step->distribution)))
		return fault;
	if (!covers(&step->cpus, step->node_count))
		return "there must be one count of CPUs for each node";
	if (!covers(&step->cpus_per_task, step->node_count))
		return "there must be one count of CPUs per task for each node";
	if (step->distribution.nodes != BERTH_SPREAD_ARBITRARY)
		return NULL;
	for (uint32_t task = 0; task < step->tasks; task++)
		if (!step->hosts || step->hosts[task] >= step->node_count)
			return "an arbitrary distribution needs one of the nodes for each task";
	return NULL;
}

/* Makes a layout that has only its names, and empty quotas. */
static const char *begin(struct berth_layout **layout, struct berth_task_quota **quotas,
			 const struct berth_step *step)
{
	uint64_t bytes = 0;

	for (uint32_t node = 0; node < step->node_count; node++) {
		if (!step->names || !step->names[node] || !*step->names[node])
			return "every node needs a name";
		bytes += strlen(step->names[node]) + 1;
	}
	if (bytes > INT32_MAX)
		return "the names are longer than 2 GB in all";

	struct berth_layout *made = berth_layout_allocate(&(struct berth_layout){
		.node_count = step->node_count,
		.task_count = step->tasks,
		.name_bytes = (uint32_t)bytes,
		.distribution = step->distribution,
	});

	*quotas = made ? calloc(step->node_count + 1, sizeof(**quotas)) : NULL;
	if (!*quotas) {
		free(made);
		return BERTH_OUT_OF_MEMORY;
	}

	char *next = made->names;

	for (uint32_t node = 0; node < step->node_count; node++)
		next = stpcpy(next, step->names[node]) + 1;
	*layout = made;
	return NULL;
}

const char *berth_layout_create(struct berth_layout **layout, const struct berth_step *step)
{
	struct berth_task_quota *quotas;
	const char *fault = check_step(step);

	if (fault || (fault = begin(layout, &quotas, step)))
		return fault;
	place_tasks(*layout, quotas, step);
	berth_layout_index(*layout);
	free(quotas);
	return NULL;
}

const char *berth_layout_from_counts(struct berth_layout **layout, const char *const *names,
				     uint32_t node_count, const struct berth_counts *tasks)
{
	struct berth_step step = { .node_count = node_count, .names = names };
	struct counts_reader reader = { .counts = tasks };
	struct berth_task_quota *quotas;
	uint64_t total = 0;
	const char *fault = berth_layout_check_size(node_count, 1);

	if (fault)
		return fault;
	if (!covers(tasks, node_count))
		return "there must be one count of tasks for each node";
	for (uint32_t node = 0; node < node_count; node++)
		total += next_count(&reader);
	step.tasks = (uint32_t)total;
	if ((fault = berth_layout_check_size(node_count, total)) ||
	    (fault = begin(layout, &quotas, &step)))
		return fault;
	reader = (struct counts_reader){ .counts = tasks };
	for (uint32_t node = 0; node < node_count; node++)
		quotas[node].tasks = next_count(&reader);
	number_tasks(*layout, quotas, UINT32_MAX);
	berth_layout_index(*layout);
	free(quotas);
	return NULL;
}
