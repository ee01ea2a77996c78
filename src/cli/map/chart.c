/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/map/chart.h"

#include <inttypes.h>
#include <stdlib.h>

#include <berth/explain.h>

#include "cli/live/live.h"
#include "cli/text.h"
#include "cli/live/model.h"

const char *const resource_names[RESOURCES] = { "cores", "memory", "GPUs" };
const char *const condition_names[CONDITIONS] = { "used", "free", "stranded", "down" };

void add_figures(struct figures *sum, const struct figures *part)
{
	for (int r = 0; r < RESOURCES; r++)
		for (int c = 0; c < CONDITIONS; c++)
			sum->of[r][c] += part->of[r][c];
}

uint64_t total_of(const struct figures *figures, enum resource resource)
{
	uint64_t total = 0;

	for (int c = 0; c < CONDITIONS; c++)
		total += figures->of[resource][c];
	return total;
}

struct amount_text amount_text(enum resource resource, uint64_t amount)
{
	struct amount_text result;
	const char *unit = "MGTP";
	double size = (double)amount;

	if (resource != MEMORY || !amount) {
		snprintf(result.text, sizeof(result.text), "%" PRIu64, amount);
		return result;
	}
	for (; size >= 1000 && unit[1]; unit++)
		size /= 1024;
	snprintf(result.text, sizeof(result.text), "%.3g%c", size, *unit);
	return result;
}

static void split_stock(uint64_t *parts, const struct berth_stock *stock, bool up)
{
	parts[USED] = stock->used;
	parts[STRANDED] = up ? stock->stranded : 0;
	parts[up ? FREE : DOWN] = stock->total - stock->used - parts[STRANDED];
}

static struct chart_node read_node(struct live *live, uint32_t index)
{
	const node_info_t *info = &live->nodes->node_array[index];
	struct chart_node node = {
		.name = info->name,
		.comment = info->comment,
		.reason = info->reason,
		.up = berth_bits_test(live->up, index),
	};
	struct berth_vacancy vacancy;

	if (!berth_find_vacancy(live->cluster, index, &vacancy))
		allocated(NULL);
	split_stock(node.figures.of[CORES], &vacancy.cores, node.up);
	split_stock(node.figures.of[MEMORY], &vacancy.memory, node.up);
	split_stock(node.figures.of[GPUS], &vacancy.gpus, node.up);
	return node;
}

/* Takes the group's nodes out of `left`, so that one on two switches is counted once. */
static void add_group(struct chart *chart, struct live *live, const struct live_switch *leaf,
		      uint64_t *left)
{
	struct chart_group group = { .name = leaf->name };

	BERTH_FOR_EACH_BIT(index, leaf->nodes, live->node_count) {
		if (!berth_bits_test(left, index))
			continue;
		berth_bits_clear(left, index);

		struct chart_node *node = APPEND(group.nodes, group.node_count);

		*node = read_node(live, index);
		add_figures(&group.figures, &node->figures);
		chart->guessed |= berth_bits_test(live->guessed, index) &&
				  total_of(&node->figures, GPUS) > node->figures.of[GPUS][USED];
	}
	if (!group.node_count)
		return;
	*APPEND(chart->groups, chart->group_count) = group;
	chart->node_count += group.node_count;
	add_figures(&chart->figures, &group.figures);
}

static uint64_t *nodes_to_show(const struct live *live, const char *name)
{
	const partition_info_t *partition = name ? live_partition(live, name) : NULL;

	if (name && !live->partitions)
		refuse(EXIT_FAILURE, "PrivateData hides the partitions from you");
	if (name && !partition)
		refuse(EXIT_FAILURE, "there is no partition named '%s'", name);

	uint64_t *nodes = live_nodes_in(live, partition ? partition->nodes : NULL);

	if (!partition)
		berth_bits_copy(nodes, live->present, live->node_count);
	return nodes;
}

void chart_load(struct chart *chart, const char *partition)
{
	static struct live live;

	live_load(&live);
	if (!live.nodes)
		refuse(EXIT_FAILURE, "PrivateData hides the nodes from you");

	uint64_t *left = nodes_to_show(&live, partition);

	live_model(&live);
	*chart = (struct chart){ .cluster = live.conf->cluster_name, .partition = partition };
	for (size_t i = 0; i < live.switch_count; i++)
		if (live.switches[i].level == 0)
			add_group(chart, &live, &live.switches[i], left);
	add_group(chart, &live, &(struct live_switch){ .nodes = live.present }, left);
	free(left);
}
