/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/map/svg_node.h"

#include <stdlib.h>
#include <sys/param.h>

#include "cli/map/findings.h"
#include "cli/text.h"

#define NAME_HEIGHT 12
#define GPU_SIZE 11
#define BAR_HEIGHT 4
#define LEAST_GPU_PITCH 3

static void put_parts(FILE *out, enum resource resource, const uint64_t *parts)
{
	for (int c = 0; c < CONDITIONS; c++)
		if (parts[c] || c == USED)
			fprintf(out, "%s %s %s", c == USED ? ":" : ",",
				amount_text(resource, parts[c]).text, condition_names[c]);
}

static void put_line(FILE *out, const char *text)
{
	if (!text)
		return;
	putc('\n', out);
	put_xml(out, text);
}

static void begin_node(FILE *out, const struct chart_node *node)
{
	const struct node_use *use = &node->use;

	fputs("<g><title>", out);
	put_xml(out, node->name);
	for (int r = 0; r < RESOURCES; r++) {
		if (!total_of(use->figures.of[r]))
			continue;
		put_line(out, resource_names[r]);
		put_parts(out, r, use->figures.of[r]);
	}
	for (size_t i = 0; i < use->cause_count; i++) {
		char *text = cause_text(&use->causes[i]);

		put_line(out, text);
		free(text);
	}
	if (!use->cause_count)
		put_line(out, use->why);
	put_line(out, node->comment);
	fputs("</title>", out);
}

static void draw_gpus(FILE *out, struct box box, const uint64_t *parts)
{
	int pitch = (int)MIN((box.width + 1U) / total_of(parts), GPU_SIZE + 1U);

	if (pitch < LEAST_GPU_PITCH) {
		svg_bar(out, box, parts);
		return;
	}
	box.width = pitch - 1;
	for (int c = 0; c < CONDITIONS; c++)
		for (uint64_t i = 0; i < parts[c]; i++, box.x += pitch)
			svg_box(out, box, c);
}

void draw_tile(FILE *out, struct box box, const struct chart_node *node)
{
	const struct figures *figures = &node->use.figures;

	begin_node(out, node);
	svg_label(out, "node", (struct box){ box.x, box.y + NAME_HEIGHT - 3, box.width, 0 },
		  node->name);
	box.y += NAME_HEIGHT;
	if (figures->type_count) {
		box.height = GPU_SIZE;
		draw_gpus(out, box, figures->of[GPUS]);
		box.y += GPU_SIZE + 1;
	}
	box.height = BAR_HEIGHT;
	for (int r = CORES; r <= MEMORY; r++, box.y += BAR_HEIGHT + 1)
		svg_bar(out, box, figures->of[r]);
	fputs("</g>\n", out);
}

static enum condition commonest(const uint64_t *parts)
{
	enum condition most = USED;

	for (enum condition c = USED; c < CONDITIONS; c++)
		most = parts[c] >= parts[most] ? c : most;
	return most;
}

void draw_cell(FILE *out, struct box box, const struct chart_node *node)
{
	const struct figures *figures = &node->use.figures;
	const uint64_t *gpus = figures->of[GPUS];
	int heights[CONDITIONS];

	begin_node(out, node);
	if (figures->type_count) {
		apportion(gpus, box.height, heights);
		for (int c = 0; c < CONDITIONS; box.y += heights[c++]) {
			box.height = heights[c];
			if (box.height)
				svg_box(out, box, c);
		}
	} else {
		box.height /= 2;
		svg_box(out, box, commonest(figures->of[CORES]));
	}
	fputs("</g>\n", out);
}
