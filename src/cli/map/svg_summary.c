/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/map/svg_summary.h"

#include <stdlib.h>

#include "cli/map/svg.h"
#include "cli/text.h"

#define TABLE_TOP 88
#define ROW_HEIGHT 19
#define LABEL_WIDTH 170
#define COLUMN_WIDTH 74
#define COLUMNS_LEFT (PAGE_WIDTH - MARGIN - (CONDITIONS + 1) * COLUMN_WIDTH)

static int right_of(int column)
{
	return COLUMNS_LEFT + (column + 1) * COLUMN_WIDTH;
}

static void draw_titles(FILE *out, const struct chart *chart)
{
	char *title = format_text(
		"%s%s%s: %s", chart->cluster, chart->partition ? ", partition " : "",
		chart->partition ? chart->partition : "", counted(chart->node_count, "node").text);
	char *headline = headline_of(chart);

	svg_text(out, "head", MARGIN, 32, title);
	svg_text(out, "number note", PAGE_WIDTH - MARGIN, 32, date_text(chart->time).text);
	if (chart->figures.type_count)
		svg_text(out, "lead", MARGIN, 54, headline);
	free(title);
	free(headline);
	for (int c = 0; c < CONDITIONS; c++) {
		svg_box(out, (struct box){ right_of(c) - 56, TABLE_TOP - 21, 56, 8 }, c);
		svg_text(out, "number", right_of(c), TABLE_TOP, condition_names[c]);
	}
	svg_text(out, "number", right_of(CONDITIONS), TABLE_TOP, "total");
}

static void draw_row(FILE *out, int y, const char *label, enum resource resource,
		     const uint64_t *parts)
{
	const int bar_left = MARGIN + LABEL_WIDTH;

	/* Its letters are larger than those of other labels. */
	svg_label(out, "row", (struct box){ MARGIN, y, LABEL_WIDTH * 5 / 6, 0 }, label);
	svg_bar(out, (struct box){ bar_left, y - 11, COLUMNS_LEFT - bar_left, 13 }, parts);
	for (int c = 0; c < CONDITIONS; c++)
		svg_text(out, "number", right_of(c), y, amount_text(resource, parts[c]).text);
	svg_text(out, "number", right_of(CONDITIONS), y,
		 amount_text(resource, total_of(parts)).text);
}

int summary_bottom(const struct chart *chart, const struct findings *findings)
{
	size_t rows = chart->figures.type_count + 2 + findings->count + chart->estimated;

	return TABLE_TOP + ROW_HEIGHT * (int)rows + ROW_HEIGHT / 2;
}

void draw_summary(FILE *out, const struct chart *chart, const struct findings *findings)
{
	const struct figures *figures = &chart->figures;
	int y = TABLE_TOP;

	draw_titles(out, chart);
	for (size_t t = 0; t < figures->type_count; t++) {
		const char *type = figures->types[t].type;
		char *label = format_text("%s%sGPUs", type ? type : "", type ? " " : "");

		draw_row(out, y += ROW_HEIGHT, label, GPUS, figures->types[t].of);
		free(label);
	}
	for (int r = CORES; r <= MEMORY; r++)
		draw_row(out, y += ROW_HEIGHT, resource_names[r], r, figures->of[r]);
	y += ROW_HEIGHT / 2;
	for (size_t i = 0; i < findings->count; i++)
		svg_text(out, "cause", MARGIN, y += ROW_HEIGHT, findings->lines[i]);
	if (chart->estimated)
		svg_text(out, "note", MARGIN, y + ROW_HEIGHT, estimate_note);
}
