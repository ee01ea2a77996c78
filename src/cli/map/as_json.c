/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/map/as_json.h"

#include <jansson.h>
#include <stdlib.h>

#include "cli/json_text.h"
#include "cli/text.h"

static json_t *with_parts(json_t *object, const uint64_t *parts)
{
	json_object_set_new(allocated(object), "total", json_integer((json_int_t)total_of(parts)));
	for (int c = 0; c < CONDITIONS; c++)
		json_object_set_new(object, condition_names[c], json_integer((json_int_t)parts[c]));
	return object;
}

static json_t *with_figures(json_t *object, const struct figures *figures)
{
	static const char *const keys[RESOURCES] = { "cores", "memory", "gpus" };
	json_t *types = json_array();

	for (int r = 0; r < RESOURCES; r++)
		json_object_set_new(allocated(object), keys[r],
				    with_parts(json_object(), figures->of[r]));
	for (size_t t = 0; t < figures->type_count; t++) {
		json_t *type = json_pack("{so}", "type", json_text(figures->types[t].type));

		json_array_append_new(types, with_parts(type, figures->types[t].of));
	}
	json_object_set_new(object, "gpu_types", types);
	return object;
}

static json_t *causes_json(const struct node_use *use)
{
	json_t *causes = json_array();

	for (size_t i = 0; i < use->cause_count; i++) {
		const struct cause *cause = &use->causes[i];

		json_array_append_new(
			causes, json_pack("{so ss sI so}", "type", json_text(cause->type), "cause",
					  condition_names[cause->condition], "gpus",
					  (json_int_t)cause->gpus, "why", json_text(cause->why)));
	}
	return causes;
}

static json_t *node_json(const struct chart *chart, const struct chart_node *node,
			 const struct chart_group *group)
{
	json_t *partitions = json_array();

	for (size_t p = 0; p < chart->partition_count; p++)
		if (berth_bits_test(chart->partitions[p].nodes, node->index))
			json_array_append_new(partitions, json_text(chart->partitions[p].name));
	return with_figures(json_pack("{so so sb so so so so}", "name", json_text(node->name),
				      "switch", json_text(group->name), "up", node->up, "reason",
				      json_text(node->reason), "comment", json_text(node->comment),
				      "partitions", partitions, "causes", causes_json(&node->use)),
			    &node->use.figures);
}

static json_t *partitions_json(const struct chart *chart)
{
	json_t *partitions = json_array();

	for (size_t p = 0; p < chart->partition_count; p++) {
		const struct chart_partition *partition = &chart->partitions[p];
		json_t *head = json_pack("{so sb sI}", "name", json_text(partition->name), "up",
					 partition->up, "nodes", (json_int_t)partition->node_count);

		json_array_append_new(partitions, with_figures(head, &partition->figures));
	}
	return partitions;
}

/* Streamed, so that memory does not hold an object for every node. */
static void print_nodes(const struct chart *chart)
{
	for (size_t g = 0; g < chart->group_count; g++) {
		const struct chart_group *group = &chart->groups[g];

		for (size_t i = 0; i < group->node_count; i++) {
			json_t *node = node_json(chart, &group->nodes[i], group);

			fputs(g || i ? ", " : "", stdout);
			json_dumpf(node, stdout, 0);
			json_decref(node);
		}
	}
}

void chart_as_json(const struct chart *chart)
{
	json_t *switches = json_array();

	for (size_t g = 0; g < chart->group_count; g++) {
		const struct chart_group *group = &chart->groups[g];

		if (group->name)
			json_array_append_new(
				switches,
				with_figures(json_pack("{so sI}", "name", json_text(group->name),
						       "nodes", (json_int_t)group->node_count),
					     &group->figures));
	}

	json_t *totals = with_figures(json_pack("{sI}", "nodes", (json_int_t)chart->node_count),
				      &chart->figures);
	json_t *head = allocated(
		json_pack("{so so sI sb so so so}", "cluster", json_text(chart->cluster),
			  "partition", json_text(chart->partition), "time", (json_int_t)chart->time,
			  "estimated", chart->estimated, "totals", totals, "partitions",
			  partitions_json(chart), "switches", switches));

	putchar('{');
	json_dumpf(head, stdout, JSON_EMBED);
	json_decref(head);
	fputs(", \"nodes\": [", stdout);
	print_nodes(chart);
	puts("]}");
}
