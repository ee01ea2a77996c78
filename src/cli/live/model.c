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

void live_model(struct live *live)
{
	live_describe_nodes(live);
	live_read_switches(live);

	struct berth_unit *units = allocated(calloc(live->switch_count + 1, sizeof(*units)));
	struct berth_machine machine = {
		.node_count = live->node_count,
		.describe = describe,
		.context = live,
		/* libslurm does not tell the sizes of blocks, without which they mean nothing. */
		.network = live->network == BERTH_BLOCKS ? BERTH_FLAT : live->network,
		.units = units,
	};

	for (size_t i = 0; machine.network != BERTH_FLAT && i < live->switch_count; i++)
		units[machine.unit_count++] = (struct berth_unit){
			.nodes = live->switches[i].nodes,
			.level = live->switches[i].level,
		};
	live->cluster = allocated(berth_cluster_create(&machine));
	free(units);
	live_add_jobs(live);
}
