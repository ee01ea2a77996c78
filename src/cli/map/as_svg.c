/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each node is a tile of three bars. Switches are panels of tiles, set like words on a page. */
#include "cli/map/as_svg.h"

#include <stdlib.h>
#include <string.h>

#include "cli/text.h"

#define PAGE_WIDTH 960
#define MARGIN 20
#define HEAD_HEIGHT 136
#define PANEL_GAP 14
#define PANEL_TITLE 15
#define LETTER_WIDTH 7
#define MOST_LABELLED_NODES 256

/* They differ in lightness too, for print and for the colour-blind. */
static const char style[] =
	"text{font:11px sans-serif;fill:#222}"
	".head{font-size:16px;font-weight:bold}.switch{font-weight:bold}"
	".node{font-size:9px;fill:#555}"
	".used{fill:#2f6690}.free{fill:#dde3e8}.stranded{fill:#f28e1c}.down{fill:#222}";

struct box {
	int x, y, width, height;
};

struct scale {
	int bar_width, bar_height, bar_gap;
	int label_height; /* 0 for no label */
	int tile_width, tile_height;
};

static struct scale scale_for(const struct chart *chart)
{
	struct scale scale = { .bar_width = 7, .bar_height = 3 };

	if (chart->node_count <= MOST_LABELLED_NODES)
		scale = (struct scale){
			.bar_width = 50, .bar_height = 6, .bar_gap = 1, .label_height = 11
		};
	scale.tile_width = scale.bar_width + 2 + 4 * scale.bar_gap;
	scale.tile_height = scale.label_height + RESOURCES * (scale.bar_height + scale.bar_gap) + 2;
	return scale;
}

static void put_text(FILE *out, const char *class, int x, int y, const char *text)
{
	fprintf(out, "<text class=\"%s\" x=\"%d\" y=\"%d\">", class, x, y);
	put_xml(out, text);
	fputs("</text>\n", out);
}

static void put_bar(FILE *out, struct box box, const struct figures *figures,
		    enum resource resource)
{
	double x = box.x;

	for (int c = 0; c < CONDITIONS; c++) {
		if (!figures->of[resource][c])
			continue;

		double width = box.width * (double)figures->of[resource][c] /
			       (double)total_of(figures, resource);

		fprintf(out,
			"<rect class=\"%s\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\"/>",
			condition_names[c], x, box.y, width, box.height);
		x += width;
	}
}

/* The caller frees the text. */
static char *describe(const struct figures *figures, enum resource resource)
{
	char *text = NULL;

	for (int c = 0; c < CONDITIONS; c++) {
		char *part =
			format_text("%s %s", amount_text(resource, figures->of[resource][c]).text,
				    condition_names[c]);

		if (figures->of[resource][c] || c == USED)
			append_item(&text, ", ", part);
		free(part);
	}
	return text;
}

static void put_tooltip(FILE *out, const struct chart_node *node)
{
	const char *notes[] = { node->reason, node->comment };

	fputs("<title>", out);
	put_xml(out, node->name);
	for (int r = 0; r < RESOURCES; r++) {
		char *text = describe(&node->figures, r);

		if (total_of(&node->figures, r))
			fprintf(out, "\n%s: %s", resource_names[r], text);
		free(text);
	}
	for (size_t i = 0; i < COUNT_OF(notes); i++) {
		if (!notes[i])
			continue;
		putc('\n', out);
		put_xml(out, notes[i]);
	}
	fputs("</title>", out);
}

static void put_tile(FILE *out, const struct scale *scale, int x, int y,
		     const struct chart_node *node)
{
	struct box bar = { x, y + scale->label_height, scale->bar_width, scale->bar_height };
	const size_t letters = 9;
	size_t length = strlen(node->name);

	fputs("<g>", out);
	put_tooltip(out, node);
	/* The end of a long name tells more than its beginning. */
	if (scale->label_height)
		put_text(out, "node", x, bar.y - 2,
			 node->name + (length > letters ? length - letters : 0));
	for (int r = 0; r < RESOURCES; r++, bar.y += scale->bar_height + scale->bar_gap)
		put_bar(out, bar, &node->figures, r);
	fputs("</g>\n", out);
}

static int columns_of(const struct chart_group *group, const struct scale *scale)
{
	size_t most = (PAGE_WIDTH - 2 * MARGIN) / scale->tile_width;

	return (int)(group->node_count < most ? group->node_count : most);
}

/* Returns the height of the page. */
static int place_panels(const struct chart *chart, const struct scale *scale, struct box *panels)
{
	int x = MARGIN, y = HEAD_HEIGHT, bottom = HEAD_HEIGHT;

	for (size_t g = 0; g < chart->group_count; g++) {
		const struct chart_group *group = &chart->groups[g];
		int columns = columns_of(group, scale);
		int rows = ((int)group->node_count + columns - 1) / columns;
		int title = group->name ? LETTER_WIDTH * (int)strnlen(group->name, PAGE_WIDTH) : 0;
		int width =
			columns * scale->tile_width > title ? columns * scale->tile_width : title;

		if (x > MARGIN && x + width > PAGE_WIDTH - MARGIN) {
			x = MARGIN;
			y = bottom + PANEL_GAP / 2;
		}
		panels[g] = (struct box){ x, y, width, PANEL_TITLE + rows * scale->tile_height };
		bottom = y + panels[g].height > bottom ? y + panels[g].height : bottom;
		x += width + PANEL_GAP;
	}
	return bottom + MARGIN;
}

static void put_head(FILE *out, const struct chart *chart)
{
	char *title = format_text(
		"%s%s%s: %s", chart->cluster, chart->partition ? ", partition " : "",
		chart->partition ? chart->partition : "", counted(chart->node_count, "node").text);

	put_text(out, "head", MARGIN, 30, title);
	free(title);
	for (int r = 0; r < RESOURCES; r++) {
		int y = 44 + 18 * r;
		char *text = describe(&chart->figures, r);

		put_text(out, "total", MARGIN, y + 10, resource_names[r]);
		put_bar(out, (struct box){ MARGIN + 60, y, 400, 12 }, &chart->figures, r);
		put_text(out, "total", MARGIN + 470, y + 10, text);
		free(text);
	}
	for (int c = 0; c < CONDITIONS; c++) {
		int x = MARGIN + 60 + 100 * c;

		fprintf(out, "<rect class=\"%s\" x=\"%d\" y=\"106\" width=\"12\" height=\"12\"/>",
			condition_names[c], x);
		put_text(out, "key", x + 17, 116, condition_names[c]);
	}
	put_text(out, "key", MARGIN + 470, 116,
		 chart->guessed ? "Bars: cores, memory, GPUs. Stranded GPUs are an estimate."
				: "Each node's bars are its cores, memory and GPUs.");
}

void chart_as_svg(const struct chart *chart, FILE *out)
{
	struct scale scale = scale_for(chart);
	struct box *panels = allocated(calloc(chart->group_count + 1, sizeof(*panels)));
	int height = place_panels(chart, &scale, panels);

	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n"
		"<style>%s</style>\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
		PAGE_WIDTH, height, PAGE_WIDTH, height, style);
	put_head(out, chart);
	for (size_t g = 0; g < chart->group_count; g++) {
		const struct chart_group *group = &chart->groups[g];
		int columns = columns_of(group, &scale);

		if (group->name || g)
			put_text(out, "switch", panels[g].x, panels[g].y + 11,
				 group->name ? group->name : "on no switch");
		for (int i = 0; i < (int)group->node_count; i++)
			put_tile(out, &scale, panels[g].x + i % columns * scale.tile_width,
				 panels[g].y + PANEL_TITLE + i / columns * scale.tile_height,
				 &group->nodes[i]);
	}
	fputs("</svg>\n", out);
	free(panels);
}
