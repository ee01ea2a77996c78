/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Stores a layout, and looks things up in it. */
#include "table.h"

#include <stdlib.h>
#include <string.h>

#define SPELT(number) #number
#define LIMIT(name) SPELT(name)

const char *berth_layout_check_size(uint64_t nodes, uint64_t tasks)
{
	if (!nodes || nodes > BERTH_LAYOUT_MAX_NODES)
		return "a layout has from 1 to " LIMIT(BERTH_LAYOUT_MAX_NODES) " nodes";
	if (!tasks || tasks > BERTH_LAYOUT_MAX_TASKS)
		return "a layout has from 1 to " LIMIT(BERTH_LAYOUT_MAX_TASKS) " tasks";
	return NULL;
}

static size_t data_size(const struct berth_layout *layout)
{
	return (2 * ((size_t)layout->task_count + layout->node_count) + 1) * sizeof(uint32_t) +
	       layout->name_bytes;
}

struct berth_layout *berth_layout_allocate(const struct berth_layout *head)
{
	struct berth_layout *layout = malloc(sizeof(*layout) + data_size(head));

	if (!layout)
		return NULL;
	*layout = *head;
	layout->node_of = layout->data;
	layout->tasks = layout->node_of + layout->task_count;
	layout->first = layout->tasks + layout->task_count;
	layout->name_at = layout->first + layout->node_count + 1;
	layout->names = (char *)(layout->name_at + layout->node_count);
	return layout;
}

void berth_layout_index(struct berth_layout *layout)
{
	uint32_t *first = layout->first;
	uint32_t name_at = 0;

	memset(first, 0, (layout->node_count + 1) * sizeof(*first));
	for (uint32_t task = 0; task < layout->task_count; task++)
		first[layout->node_of[task]]++;
	for (uint32_t node = 0; node < layout->node_count; node++) {
		first[node + 1] += first[node];
		layout->name_at[node] = name_at;
		name_at += strlen(layout->names + name_at) + 1;
	}
	/* Each entry marks its node's end now. Filling from the back moves it to the beginning. */
	for (uint32_t task = layout->task_count; task--;)
		layout->tasks[--first[layout->node_of[task]]] = task;
}

struct berth_layout *berth_layout_copy(const struct berth_layout *layout)
{
	struct berth_layout *copy = berth_layout_allocate(layout);

	if (copy)
		memcpy(copy->data, layout->data, data_size(layout));
	return copy;
}

void berth_layout_destroy(struct berth_layout *layout)
{
	free(layout);
}

uint32_t berth_layout_node_count(const struct berth_layout *layout)
{
	return layout->node_count;
}

uint32_t berth_layout_task_count(const struct berth_layout *layout)
{
	return layout->task_count;
}

struct berth_distribution berth_layout_distribution(const struct berth_layout *layout)
{
	return layout->distribution;
}

const char *berth_layout_node_name(const struct berth_layout *layout, uint32_t node)
{
	return node < layout->node_count ? layout->names + layout->name_at[node] : NULL;
}

uint32_t berth_layout_node_of(const struct berth_layout *layout, uint32_t task)
{
	return task < layout->task_count ? layout->node_of[task] : UINT32_MAX;
}

const char *berth_layout_host_of(const struct berth_layout *layout, uint32_t task)
{
	return berth_layout_node_name(layout, berth_layout_node_of(layout, task));
}

const uint32_t *berth_layout_tasks_on(const struct berth_layout *layout, uint32_t node,
				      uint32_t *count)
{
	*count = node < layout->node_count ? layout->first[node + 1] - layout->first[node] : 0;
	return node < layout->node_count ? layout->tasks + layout->first[node] : NULL;
}
