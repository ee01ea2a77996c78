/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Feeds the nodes, the switches and the jobs to libberth. */
#include "cli/live/model.h"

#include <stdlib.h>

#include "cli/live/jobs.h"
#include "cli/live/nodes.h"
#include "cli/live/switches.h"
#include "cli/support.h"

static bool describe(void *context, uint32_t index, struct berth_node *node)
{
	const struct live *live = context;

	*node = live->shapes[index];
	return berth_bits_test(live->present, index);
}

struct units {
	struct berth_unit *at;
	size_t count;
};

/* Joins neighbouring blocks into larger ones of that size. */
static void join_blocks(const struct live *live, struct units *units, uint32_t size)
{
	struct berth_unit last =
		units->count ? units->at[units->count - 1] : (struct berth_unit){ 0 };
	uint32_t level = units->count ? last.level + 1 : 0;
	uint32_t width = size / live->switches[0].size;
	uint64_t *nodes = NULL;

	for (size_t i = 0; size > last.size && i < live->switch_count; i++) {
		if (i % width == 0) {
			nodes = live_nodes_in(live, NULL);
			*APPEND(units->at, units->count) =
				(struct berth_unit){ nodes, level, size };
		}
		berth_bits_or(nodes, nodes, live->switches[i].nodes, live->node_count);
	}
}

/* None for rings, which have no size, and whose rules only the controller knows. */
static struct units units_of(const struct live *live)
{
	struct units units = { 0 };
	bool blocks = live->network == BERTH_BLOCKS;

	if (blocks && (!live->switch_count || !live->switches[0].size))
		return units;
	for (const struct live_switch *unit = live->switches;
	     !live->only_aggregates_bind && units.count < live->switch_count; unit++)
		*APPEND(units.at, units.count) =
			(struct berth_unit){ unit->nodes, unit->level, unit->size };
	for (size_t i = 0; blocks && i < live->block_size_count; i++)
		join_blocks(live, &units, live->block_sizes[i]);
	if (blocks)
		join_blocks(live, &units, live->switch_count * live->switches[0].size);
	return units;
}

void live_model(struct live *live)
{
	live_describe_nodes(live);
	live_read_switches(live);

	struct units units = units_of(live);
	struct berth_machine machine = {
		.node_count = live->node_count,
		.describe = describe,
		.context = live,
		.network = units.count ? live->network : BERTH_FLAT,
		.unit_count = units.count,
		.units = units.at,
	};

	live->cluster = allocated(berth_cluster_create(&machine));
	for (size_t i = live->switch_count; i < units.count; i++)
		free((void *)units.at[i].nodes);
	free(units.at);
	live_add_jobs(live);
}
