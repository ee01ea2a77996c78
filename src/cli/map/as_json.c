/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/map/as_json.h"

#include <jansson.h>
#include <stdlib.h>

#include "cli/text.h"

/* JSON leaves some control characters as they are, and cannot hold bad UTF-8. */
static json_t *text_or_null(const char *text)
{
	char *safe = text ? printable(text) : NULL;
	json_t *value = safe ? json_string(safe) : json_null();

	free(safe);
	return value;
}

static json_t *with_figures(json_t *object, const struct figures *figures)
{
	static const char *const keys[RESOURCES] = { "cores", "memory", "gpus" };

	for (int r = 0; r < RESOURCES; r++) {
		json_t *parts = json_pack("{sI}", "total", (json_int_t)total_of(figures, r));

		for (int c = 0; c < CONDITIONS; c++)
			json_object_set_new(parts, condition_names[c],
					    json_integer((json_int_t)figures->of[r][c]));
		json_object_set_new(allocated(object), keys[r], allocated(parts));
	}
	return object;
}

static json_t *node_json(const struct chart_node *node, const struct chart_group *group)
{
	return with_figures(json_pack("{so so sb so so}", "name", text_or_null(node->name),
				      "switch", text_or_null(group->name), "up", node->up, "reason",
				      text_or_null(node->reason), "comment",
				      text_or_null(node->comment)),
			    &node->figures);
}

/* Streamed, so that memory does not hold an object for every node. */
static void print_nodes(const struct chart *chart)
{
	for (size_t g = 0; g < chart->group_count; g++) {
		const struct chart_group *group = &chart->groups[g];

		for (size_t i = 0; i < group->node_count; i++) {
			json_t *node = node_json(&group->nodes[i], group);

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
				with_figures(json_pack("{so sI}", "name", text_or_null(group->name),
						       "nodes", (json_int_t)group->node_count),
					     &group->figures));
	}

	json_t *totals = with_figures(json_pack("{sI}", "nodes", (json_int_t)chart->node_count),
				      &chart->figures);
	json_t *head =
		allocated(json_pack("{so so sb so so}", "cluster", text_or_null(chart->cluster),
				    "partition", text_or_null(chart->partition), "estimated",
				    chart->guessed, "totals", totals, "switches", switches));

	putchar('{');
	json_dumpf(head, stdout, JSON_EMBED);
	json_decref(head);
	fputs(", \"nodes\": [", stdout);
	print_nodes(chart);
	puts("]}");
}
