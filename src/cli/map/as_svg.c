/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Below the summary, the nodes stand in titled panels, which are set like words on a page. */
#include "cli/map/as_svg.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/map/svg_node.h"
#include "cli/map/svg_summary.h"
#include "cli/text.h"

#define TEXT_WIDTH (PAGE_WIDTH - 2 * MARGIN)
#define KEY_HEIGHT 36
#define PANEL_GAP 12
#define PANEL_TITLE 14
#define LEAST_PANEL_WIDTH 175
#define MOST_TILES 600
#define MOST_WIDE_TILES 64

struct scale {
	void (*draw)(FILE *out, struct box box, const struct chart_node *node);
	const char *key;
	int width, height, gap;
	int short_height;   /* of a row of nodes that have no GPUs */
	size_t columns;	    /* of a panel, at most */
	size_t panel_nodes; /* likewise */
};

struct panel {
	const char *name; /* or NULL */
	const struct chart_node *nodes;
	size_t count;
	struct box box;
};

struct page {
	struct scale scale;
	struct panel *panels;
	size_t panel_count;
	int bottom;
};

static struct scale scale_for(const struct chart *chart)
{
	size_t letters = 0;

	if (chart->node_count > MOST_TILES)
		return (struct scale){
			.draw = draw_cell,
			.key = "A tall box is a node's GPUs. A short one is a node without GPUs, "
			       "in the colour of most of its cores. Titles count idle GPUs.",
			.width = 6,
			.height = 12,
			.gap = 1,
			.short_height = 6,
			.columns = 25,
			.panel_nodes = 100,
		};
	for (size_t g = 0; g < chart->group_count; g++)
		for (size_t i = 0; i < chart->groups[g].node_count; i++)
			letters = MAX(letters, strlen(chart->groups[g].nodes[i].name));

	int width = MAX(LETTER_WIDTH * (int)MIN(letters, 18),
			chart->node_count > MOST_WIDE_TILES ? 41 : 71);

	return (struct scale){
		.draw = draw_tile,
		.key = "Each node has a square for each GPU, a bar for its cores and one for its memory. "
		       "Titles count idle GPUs.",
		.width = width,
		.height = TILE_HEIGHT,
		.gap = 7,
		.short_height = TILE_HEIGHT - 12,
		.columns = TEXT_WIDTH / (width + 7),
		.panel_nodes = MOST_TILES,
	};
}

static int row_height(const struct scale *scale, const struct panel *panel, size_t first)
{
	for (size_t i = first; i < MIN(first + scale->columns, panel->count); i++)
		if (panel->nodes[i].use.figures.type_count)
			return scale->height + scale->gap;
	return scale->short_height + scale->gap;
}

static void add_panel(struct page *page, struct panel panel)
{
	const struct scale *scale = &page->scale;
	const struct box *last =
		page->panel_count ? &page->panels[page->panel_count - 1].box : NULL;
	struct box *box = &panel.box;

	box->width = (int)MIN(panel.count, scale->columns) * (scale->width + scale->gap);
	box->width = MAX(box->width, LEAST_PANEL_WIDTH);
	box->height = PANEL_TITLE;
	for (size_t first = 0; first < panel.count; first += scale->columns)
		box->height += row_height(scale, &panel, first);
	box->x = last ? last->x + last->width + PANEL_GAP : PAGE_WIDTH;
	box->y = last ? last->y : 0;
	if (box->x + box->width > MARGIN + TEXT_WIDTH) {
		box->x = MARGIN;
		box->y = page->bottom + PANEL_GAP / 2;
	}
	page->bottom = MAX(page->bottom, box->y + box->height);
	*APPEND(page->panels, page->panel_count) = panel;
}

static void add_group(struct page *page, const struct chart_group *group)
{
	size_t most = page->scale.panel_nodes;

	for (size_t first = 0; first < group->node_count; first += most)
		add_panel(page, (struct panel){ .name = group->name,
						.nodes = group->nodes + first,
						.count = MIN(most, group->node_count - first) });
}

static uint64_t idle_gpus(const struct panel *panel)
{
	uint64_t idle = 0;

	for (size_t i = 0; i < panel->count; i++) {
		const uint64_t *gpus = panel->nodes[i].use.figures.of[GPUS];

		idle += total_of(gpus) - gpus[USED];
	}
	return idle;
}

/* The fullest that has room. The caller frees it. */
static char *title_of(const struct panel *panel, size_t room)
{
	const char *first = panel->nodes[0].name, *last = panel->nodes[panel->count - 1].name;
	const char *name = panel->name ? panel->name : "", *colon = panel->name ? ": " : "";
	size_t length = strlen(name) + strlen(colon) + strlen(first);

	if (panel->count > 1 && length + 1 + strlen(last) <= room)
		return format_text("%s%s%s-%s", name, colon, first, last);
	if (length + strlen("...") <= room)
		return format_text("%s%s%s%s", name, colon, first, panel->count > 1 ? "..." : "");
	return format_text("%s", panel->name ? name : first);
}

static void draw_title(FILE *out, const struct scale *scale, const struct panel *panel)
{
	struct box box = { panel->box.x, panel->box.y + 10, panel->box.width - scale->gap, 0 };
	uint64_t idle = idle_gpus(panel);

	if (idle) {
		char *count = format_text("%" PRIu64 " idle", idle);

		svg_text(out, "count", box.x + box.width, box.y, count);
		box.width -= LETTER_WIDTH * (int)strlen(count);
		free(count);
	}
	/* These letters are bold. */
	box.width = box.width * 9 / 10;

	char *title = title_of(panel, box.width / LETTER_WIDTH);

	svg_label(out, "switch", box, title);
	free(title);
}

static void draw_panel(FILE *out, const struct scale *scale, const struct panel *panel)
{
	struct box box = { 0, panel->box.y + PANEL_TITLE, scale->width, scale->height };

	draw_title(out, scale, panel);
	for (size_t first = 0; first < panel->count; first += scale->columns) {
		box.x = panel->box.x;
		for (size_t i = first; i < MIN(first + scale->columns, panel->count); i++) {
			scale->draw(out, box, &panel->nodes[i]);
			box.x += scale->width + scale->gap;
		}
		box.y += row_height(scale, panel, first);
	}
}

void chart_as_svg(const struct chart *chart, FILE *out)
{
	struct findings findings = findings_of(chart);
	int top = summary_bottom(chart, &findings);
	struct page page = { .scale = scale_for(chart), .bottom = top + KEY_HEIGHT };

	for (size_t g = 0; g < chart->group_count; g++)
		add_group(&page, &chart->groups[g]);
	svg_begin(out, page.bottom + MARGIN);
	draw_summary(out, chart, &findings);
	svg_text(out, "note", MARGIN, top + KEY_HEIGHT - 6, page.scale.key);
	for (size_t i = 0; i < page.panel_count; i++)
		draw_panel(out, &page.scale, &page.panels[i]);
	fputs("</svg>\n", out);
	free(page.panels);
	findings_free(&findings);
}
