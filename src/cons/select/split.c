/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Divides a job's GRES totals among nodes so that these hold its tasks. */
#include "cons/select/split.h"

#include "cons/fit/binding.h"
#include "cons/fit/gres.h"
#include "cons/fit/job_totals.h"
#include "cons/fit/node_fit.h"
#include "cons/fit/shape.h"
#include "cons/fit/work.h"
#include "cons/index/cluster_data.h"
#include "cons/index/machine.h"
#include "cons/index/state.h"
#include "cons/select/context.h"
#include "cons/select/picks.h"
#include "cons/select/scratch.h"
#include "core/arithmetic.h"

#include <berth/request.h>

#include <stdlib.h>
#include <string.h>

/* Steps of a few nanoseconds, for one exact split and for all of a query's. */
#define SPLIT_STEPS (UINT64_C(1) << 20)
#define QUERY_STEPS (UINT64_C(1) << 22)

/* A part's number must fit in a byte, beside LEFT_OUT. */
#define MOST_PARTS 255
#define LEFT_OUT UINT8_MAX

/*
 * Parts are numbered by what they have beyond one of each total. A total that the job
 * does not have counts as one that is always met.
 */
struct berth_split_table {
	const struct berth_state *state;
	uint32_t *tasks;
};

_Static_assert(BERTH_TOTALS == 2, "parts are numbered by two totals");

static uint32_t choices_of(const struct berth_node_fit *node_fit, int total)
{
	return berth_max(node_fit->gres_totals[total], 1);
}

static uint64_t parts_of(const struct berth_node_fit *node_fit)
{
	return (uint64_t)choices_of(node_fit, 0) * choices_of(node_fit, 1);
}

static uint32_t tasks_with(const struct berth_split_node *node, uint32_t part)
{
	return node->table[part] >= node->least_tasks ? node->table[part] : 0;
}

static void give_part(struct berth_split_node *node, uint32_t part)
{
	node->gres_totals[0] = 1 + part % choices_of(&node->node_fit, 0);
	node->gres_totals[1] = 1 + part / choices_of(&node->node_fit, 0);
	node->tasks = tasks_with(node, part);
}

/* What is left of a total once each of `nodes` has one. */
static uint64_t surplus_of(const struct berth_search *search, int total, uint64_t nodes)
{
	return berth_less(search->job_totals.least.gres_totals[total], nodes);
}

bool berth_split_has_time(const struct berth_search *search)
{
	return search->split_effort < QUERY_STEPS;
}

bool berth_split_matters(const struct berth_shape *shape, const struct berth_node_class *node_class)
{
	return !(shape->key.demand.flags & BERTH_WHOLE_NODE) &&
	       (berth_devices_decide(&shape->key.demand, node_class) ||
		berth_binding_is_hard(shape, node_class));
}

static void *allocate(struct berth_search *search, size_t count, size_t size)
{
	void *memory = calloc(count + 1, size);

	search->cluster->short_of_memory |= !memory;
	return memory;
}

bool berth_split_begin(struct berth_split *split, struct berth_search *search)
{
	const struct berth_shape *shape = search->shape;

	*split = (struct berth_split){ .search = search };
	for (uint32_t g = 0; g < shape->key.gres_count; g++)
		if (shape->gres_requests[g].basis == BERTH_PER_JOB &&
		    shape->gres_requests[g].total >= BERTH_TOTALS)
			return false;
	if (!berth_split_has_time(search))
		return false;
	split->nodes = allocate(search, search->pick_count, sizeof(*split->nodes));
	split->tables = allocate(search, search->pick_count, sizeof(*split->tables));
	if (!split->nodes || !split->tables)
		return false;
	for (uint32_t i = 0; i < search->pick_count; i++) {
		const struct berth_pick *pick = &search->scratch->picks[i];

		split->nodes[split->count++] = (struct berth_split_node){
			.state = pick->state,
			.node_fit = pick->node_fit,
			.node = pick->node,
		};
	}
	search->split_effort += split->count;
	return true;
}

void berth_split_free(struct berth_split *split)
{
	for (uint32_t i = 0; i < split->table_count; i++)
		free(split->tables[i].tasks);
	free(split->tables);
	free(split->nodes);
}

static void fill_table(struct berth_search *search, struct berth_split_node node, uint32_t *tasks)
{
	const struct berth_shape *shape = search->shape;
	struct berth_fit_work *fit = search->cluster->fit;
	uint64_t totals[BERTH_MAX_GRES] = { 0 };

	fit->effort = 0;
	node.table = tasks;
	for (uint32_t part = 0; part < parts_of(&node.node_fit); part++) {
		give_part(&node, part);
		for (uint32_t g = 0; g < shape->key.gres_count; g++)
			if (shape->gres_requests[g].basis == BERTH_PER_JOB)
				totals[g] = node.gres_totals[shape->gres_requests[g].total];
		/* The node fit is known to be placeable, even where the search would give up. */
		tasks[part] = part + 1 == parts_of(&node.node_fit) &&
					      berth_devices_decide(&shape->key.demand,
								   node.state->node_class)
				      ? node.node_fit.tasks
				      : berth_binding_most_tasks(fit, shape, node.state, totals, 0);
	}
	search->split_effort += fit->effort;
}

/* Nodes in one state share a table, which is made when first needed. */
static bool find_table(struct berth_split *split, struct berth_split_node *node)
{
	struct berth_search *search = split->search;

	for (uint32_t i = split->table_count; !node->table && i--; search->split_effort++)
		if (split->tables[i].state == node->state)
			node->table = split->tables[i].tasks;
	if (node->table)
		return true;
	if (parts_of(&node->node_fit) > MOST_PARTS || !berth_split_has_time(search))
		return false;

	uint32_t *tasks = allocate(search, parts_of(&node->node_fit), sizeof(*tasks));

	if (!tasks)
		return false;
	fill_table(search, *node, tasks);
	split->tables[split->table_count++] = (struct berth_split_table){ node->state, tasks };
	node->table = tasks;
	return true;
}

struct gain {
	int64_t tasks;
	uint32_t devices; /* 0 for none */
};

static bool gains_more(struct gain a, struct gain b)
{
	return a.devices && (!b.devices || a.tasks * b.devices > b.tasks * a.devices);
}

/* The step, of at most `left` devices, that brings the node the most tasks for each. */
static struct gain best_gain(const struct berth_split_node *node, uint64_t left)
{
	struct gain best = { 0 };

	for (uint32_t more = 1;
	     more <= left && node->gres_totals[0] + more <= node->node_fit.gres_totals[0]; more++) {
		int64_t tasks = tasks_with(node, node->gres_totals[0] + more - 1);
		struct gain gain = { tasks - node->tasks, more };

		if (tasks && gains_more(gain, best))
			best = gain;
	}
	return best;
}

/* Takes every step that is as good as the best one. False if no node can take more. */
static bool grow_parts(struct berth_split *split, uint32_t count, uint64_t *left)
{
	struct gain best = { 0 };

	for (uint32_t i = 0; i < count; i++) {
		struct gain gain = best_gain(&split->nodes[i], *left);

		best = gains_more(gain, best) ? gain : best;
		split->search->split_effort += 2 * parts_of(&split->nodes[i].node_fit);
	}
	for (uint32_t i = 0; i < count; i++) {
		struct berth_split_node *node = &split->nodes[i];
		struct gain gain = best_gain(node, *left);

		if (!gain.devices || gains_more(best, gain))
			continue;
		give_part(node, node->gres_totals[0] + gain.devices - 1);
		*left -= gain.devices;
	}
	return best.devices;
}

bool berth_split_greedily(struct berth_split *split, uint32_t count)
{
	struct berth_search *search = split->search;
	uint64_t left = surplus_of(search, 0, count);
	int64_t tasks = 0;

	if (search->job_totals.least.gres_totals[1])
		return false;
	for (uint32_t i = 0; i < split->count; i++)
		split->nodes[i].tasks = 0;
	for (uint32_t i = 0; i < count; i++) {
		struct berth_split_node *node = &split->nodes[i];
		uint32_t part = 0;

		if (!find_table(split, node))
			return false;
		while (part < parts_of(&node->node_fit) && !tasks_with(node, part))
			part++;
		if (part == parts_of(&node->node_fit) || part > left)
			return false;
		give_part(node, part);
		left -= part;
	}
	while (left)
		if (!berth_split_has_time(search) || !grow_parts(split, count, &left))
			return false;
	for (uint32_t i = 0; i < count; i++)
		tasks += split->nodes[i].tasks;
	return tasks >= search->job_totals.least.tasks;
}

/* A cell stands for a number of optional nodes, and for how much of each surplus is given out. */
struct grid {
	uint64_t width, depth, layers; /* of the first surplus, the second, and the nodes */
	uint64_t cells;
	int64_t *best, *next; /* 1 + the most tasks in each cell; 0 if it cannot be reached */
	uint8_t *parts;	      /* for each node and cell: its part on the way there */
};

static uint64_t stride_of(const struct grid *grid, const struct berth_split_node *node,
			  uint32_t part, bool optional)
{
	uint32_t choices = choices_of(&node->node_fit, 0);

	return part % choices + grid->width * (part / choices + grid->depth * optional);
}

static void try_part(struct grid *grid, const struct berth_split_node *node, uint32_t part,
		     bool optional, uint8_t *parts)
{
	uint32_t choices = choices_of(&node->node_fit, 0);
	uint64_t stride = stride_of(grid, node, part, optional);
	uint64_t width = berth_less(grid->width, part % choices);
	uint32_t tasks = tasks_with(node, part);

	for (uint64_t row = 0; tasks && row < (grid->layers - optional) * grid->depth; row++) {
		if (row % grid->depth + part / choices >= grid->depth)
			continue;
		for (uint64_t cell = row * grid->width; cell < row * grid->width + width; cell++) {
			if (grid->best[cell] &&
			    grid->best[cell] + tasks > grid->next[cell + stride]) {
				grid->next[cell + stride] = grid->best[cell] + tasks;
				parts[cell + stride] = part;
			}
		}
	}
}

static void add_node(struct grid *grid, const struct berth_split *split, uint32_t i, bool optional)
{
	uint8_t *parts = grid->parts + i * grid->cells;
	int64_t *next = grid->next;

	memset(parts, LEFT_OUT, grid->cells);
	for (uint64_t cell = 0; cell < grid->cells; cell++)
		next[cell] = optional ? grid->best[cell] : 0;
	for (uint32_t part = 0; part < parts_of(&split->nodes[i].node_fit); part++)
		try_part(grid, &split->nodes[i], part, optional, parts);
	grid->next = grid->best;
	grid->best = next;
}

/* The cell that meets the job on the fewest nodes, or the number of cells. */
static uint64_t cell_that_does(const struct grid *grid, const struct berth_search *search,
			       uint32_t required, uint32_t least)
{
	for (uint64_t layer = least - required; layer < grid->layers; layer++) {
		uint64_t cell = surplus_of(search, 0, required + layer) +
				grid->width * (surplus_of(search, 1, required + layer) +
					       grid->depth * layer);

		if (grid->best[cell] > search->job_totals.least.tasks)
			return cell;
	}
	return grid->cells;
}

static void read_back(const struct grid *grid, struct berth_split *split, uint32_t count,
		      uint32_t required, uint64_t cell)
{
	for (uint32_t i = split->count; i--;) {
		uint32_t part = i < count ? grid->parts[i * grid->cells + cell] : LEFT_OUT;

		split->nodes[i].tasks = 0;
		if (part == LEFT_OUT)
			continue;
		give_part(&split->nodes[i], part);
		cell -= stride_of(grid, &split->nodes[i], part, i >= required);
	}
}

bool berth_split_exactly(struct berth_split *split, uint32_t required, uint32_t least,
			 uint32_t most)
{
	struct berth_search *search = split->search;
	struct grid grid = {
		.width = surplus_of(search, 0, least) + 1,
		.depth = surplus_of(search, 1, least) + 1,
		.layers = most - required + 1,
	};
	uint64_t steps = 0;
	uint32_t count = 0;
	bool found = false;

	grid.cells = berth_times(berth_times(grid.width, grid.depth), grid.layers);
	for (; count < split->count; count++) {
		steps = berth_plus(
			steps, berth_times(grid.cells, parts_of(&split->nodes[count].node_fit)));
		if (steps > SPLIT_STEPS)
			break;
	}
	if (count < least || !berth_split_has_time(search))
		return false;

	int64_t *cells = allocate(search, 2 * grid.cells, sizeof(*cells));

	grid.parts = allocate(search, count * grid.cells, 1);
	if (cells && grid.parts) {
		grid.best = cells;
		grid.next = cells + grid.cells;
		grid.best[0] = 1;
		for (uint32_t i = 0; i < count && !found && find_table(split, &split->nodes[i]);
		     i++) {
			search->split_effort += grid.cells * parts_of(&split->nodes[i].node_fit);
			add_node(&grid, split, i, i >= required);

			uint64_t cell = cell_that_does(&grid, search, required, least);

			found = i + 1 >= required && cell < grid.cells;
			if (found)
				read_back(&grid, split, i + 1, required, cell);
		}
	}
	free(cells);
	free(grid.parts);
	return found;
}
