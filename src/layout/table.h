/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The inside of a layout: one block of memory, with a table for each direction. */
#ifndef BERTH_LAYOUT_TABLE_H
#define BERTH_LAYOUT_TABLE_H

#include <berth/layout.h>

#include "core/out_of_memory.h"

struct berth_layout {
	uint32_t node_count, task_count;
	uint32_t name_bytes;
	struct berth_distribution distribution;
	uint32_t *node_of; /* by task */
	uint32_t *tasks;   /* node after node */
	uint32_t *first;   /* where each node's begin in `tasks`, and where the last one's end */
	uint32_t *name_at; /* where each node's begins in `names` */
	char *names;
	uint32_t data[];
};

/* Why no layout can be of that size, or NULL. */
const char *berth_layout_check_size(uint64_t nodes, uint64_t tasks);

/* Why the distribution is not valid, or NULL. */
const char *berth_distribution_check(const struct berth_distribution *distribution);

/* Takes the counts and the distribution from `head`. The caller fills in node_of and names. */
struct berth_layout *berth_layout_allocate(const struct berth_layout *head);

/* Works out the other tables from those two. */
void berth_layout_index(struct berth_layout *layout);

#endif
