/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Two views for a terminal of 80 columns: a row for each node, or a character for each. */
#include "cli/map/as_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/map/findings.h"
#include "cli/text.h"

#define STRIP_NODES 50
#define BAR_WIDTH 8
#define MOST_LABEL_WIDTH 40

static int label_width(const struct chart *chart)
{
	size_t width = strlen("switch");

	for (size_t g = 0; g < chart->group_count; g++) {
		const struct chart_group *group = &chart->groups[g];

		if (group->name && strlen(group->name) > width)
			width = strlen(group->name);
		for (size_t i = 0; i < group->node_count; i++)
			if (strlen(group->nodes[i].name) + 1 > width)
				width = strlen(group->nodes[i].name) + 1;
	}
	return width < MOST_LABEL_WIDTH ? (int)width : MOST_LABEL_WIDTH;
}

static void draw_bar(char *bar, const uint64_t *parts)
{
	int widths[CONDITIONS];

	apportion(parts, BAR_WIDTH, widths);
	for (int c = 0; c < CONDITIONS; bar += widths[c++])
		memset(bar, "#.pr!x"[c], widths[c]);
	*bar = '\0';
}

static void print_row(const char *label, int width, const struct figures *figures, const char *note)
{
	char *row = NULL;

	for (int r = 0; r < RESOURCES; r++) {
		char bar[BAR_WIDTH + 1];
		uint64_t total = total_of(figures->of[r]);

		if (!total)
			continue;
		draw_bar(bar, figures->of[r]);

		char *cell =
			format_text("%s %5s/%-5s", bar, amount_text(r, figures->of[r][USED]).text,
				    amount_text(r, total).text);

		append_item(&row, "  ", cell);
		free(cell);
	}
	append_item(&row, " ", note ? note : "");
	say("%-*s  %s", width, label, trim(row));
	free(row);
}

static void print_rows(const struct chart *chart, int width)
{
	say("%-*s  %-20s  %s", width, "", "cores, used/all",
	    chart->figures.type_count ? "memory                GPUs" : "memory");
	for (size_t g = 0; g < chart->group_count; g++) {
		const struct chart_group *group = &chart->groups[g];

		if (group->name || g)
			print_row(group->name ? group->name : "(none)", width, &group->figures,
				  NULL);
		for (size_t i = 0; i < group->node_count; i++) {
			const struct chart_node *node = &group->nodes[i];
			char *label = format_text(" %s", node->name);

			print_row(label, width, &node->use.figures,
				  node->reason ? node->reason : node->comment);
			free(label);
		}
	}
	puts("\n# used  . free  p planned  r reserved  ! stranded  x down");
}

static bool has_any(const struct figures *figures, enum condition condition)
{
	return figures->of[GPUS][condition] || figures->of[CORES][condition];
}

static char symbol_of(const struct chart_node *node)
{
	const struct figures *figures = &node->use.figures;
	uint64_t used = figures->of[CORES][USED];
	uint64_t total = total_of(figures->of[CORES]);

	if (!node->up || has_any(figures, DOWN))
		return 'x';
	if (figures->of[GPUS][STRANDED])
		return 'G';
	if (has_any(figures, RESERVED))
		return 'r';
	if (has_any(figures, PLANNED))
		return 'p';
	if (figures->of[CORES][STRANDED])
		return 'C';
	if (used == total)
		return '#';
	return used ? "1123456789"[used * 10 / total] : '.';
}

static void print_strip(const char *label, int width, const struct chart_node *nodes, size_t count,
			int strip_width)
{
	char strip[STRIP_NODES + 1] = "";
	char shares[RESOURCES][8];
	struct figures sum = { 0 };

	for (size_t i = 0; i < count; i++) {
		strip[i] = symbol_of(&nodes[i]);
		add_figures(&sum, &nodes[i].use.figures);
	}
	for (int r = 0; r < RESOURCES; r++) {
		uint64_t total = total_of(sum.of[r]);

		if (total)
			snprintf(shares[r], sizeof(shares[r]), "%u%%",
				 (uint8_t)(100 * sum.of[r][USED] / total));
		else
			snprintf(shares[r], sizeof(shares[r]), "-");
	}
	say("%-*s %-*s %5s %4s %4s", width, label, strip_width, strip, shares[CORES],
	    shares[MEMORY], shares[GPUS]);
	free(sum.types);
}

static void print_strips(const struct chart *chart, int width)
{
	size_t widest = strlen("nodes");

	for (size_t g = 0; g < chart->group_count; g++)
		if (chart->groups[g].node_count > widest)
			widest = chart->groups[g].node_count;
	widest = widest < STRIP_NODES ? widest : STRIP_NODES;
	say("%-*s %-*s cores  mem GPUs", width, "", (int)widest, "nodes");
	for (size_t g = 0; g < chart->group_count; g++) {
		const struct chart_group *group = &chart->groups[g];

		for (size_t first = 0; first < group->node_count; first += STRIP_NODES) {
			size_t count = group->node_count - first;
			char *label = format_text(" %s", group->nodes[first].name);

			print_strip(!first && group->name ? group->name : label, width,
				    group->nodes + first, count < STRIP_NODES ? count : STRIP_NODES,
				    (int)widest);
			free(label);
		}
	}
	puts("\n. idle  1-9 tenths of the cores used  # full  p planned  r reserved  x down\n"
	     "Stranded: G GPUs  C cores.  Percentages are of what is used.");
}

static void print_total(const char *label, int width, enum resource resource, const uint64_t *parts)
{
	char *safe = printable(label);

	printf("%-*s", width, safe);
	free(safe);
	for (int c = 0; c < CONDITIONS; c++)
		printf(" %8s", amount_text(resource, parts[c]).text);
	printf(" %8s\n", amount_text(resource, total_of(parts)).text);
}

static void print_totals(const struct chart *chart)
{
	const struct figures *figures = &chart->figures;
	/* A row for GPUs that all lack a type would repeat the one above it. */
	size_t types = figures->type_count && figures->types[0].type ? figures->type_count : 0;
	int width = (int)strlen("100000 nodes");

	for (size_t t = 0; t < types; t++)
		width = MAX(width, 1 + (int)strlen(type_label(figures->types[t].type)));
	printf("\n%-*s", width, counted(chart->node_count, "node").text);
	for (int c = 0; c < CONDITIONS; c++)
		printf(" %8s", condition_names[c]);
	printf(" %8s\n", "total");
	for (int r = 0; r < RESOURCES; r++)
		print_total(resource_names[r], width, r, figures->of[r]);
	for (size_t t = 0; t < types; t++) {
		char *label = format_text(" %s", type_label(figures->types[t].type));

		print_total(label, width, GPUS, figures->types[t].of);
		free(label);
	}
}

static void print_findings(const struct chart *chart)
{
	struct findings findings = findings_of(chart);
	char *headline = headline_of(chart);

	printf("\n%s.\n", headline);
	for (size_t i = 0; i < findings.count; i++)
		say("  %s", findings.lines[i]);
	if (chart->estimated)
		puts(estimate_note);
	free(headline);
	findings_free(&findings);
}

void chart_as_text(const struct chart *chart, bool row_for_each_node)
{
	if (row_for_each_node)
		print_rows(chart, label_width(chart));
	else
		print_strips(chart, label_width(chart));
	print_totals(chart);
	if (chart->figures.type_count)
		print_findings(chart);
}
