/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes the names of blocks. */
#include <berth/torus_site.h>

#include <stdlib.h>
#include <string.h>

#include "torus/geometry/span.h"

struct berth_block_facts berth_block_facts(const struct berth_site *site,
					   const struct berth_block *block)
{
	struct berth_point start = { .rank = berth_site_torus(site, block)->grid.rank };
	struct berth_point sides = start;
	struct berth_block_facts facts = { 0 };

	for (uint32_t d = 0; d < start.rank; d++) {
		start.at[d] = block->spans[d].start;
		sides.at[d] = block->spans[d].size;
		facts.conn[d] = block->spans[d].mesh ? 'M' : 'T';
	}
	berth_point_format(facts.start, &start);
	berth_point_format(facts.geometry, &sides);
	return facts;
}

static void print_range(FILE *out, const char *before, size_t first, size_t last)
{
	fprintf(out, "%s%zu", before, first);
	if (last != first)
		fprintf(out, "-%zu", last);
}

static void print_span(FILE *out, const struct berth_dim *dim, const struct berth_span *span)
{
	if (!berth_dim_scatters(dim)) {
		print_range(out, "", span->start, (span->start + span->size - 1) % dim->length);
		return;
	}
	for (size_t end = 0, first;
	     (first = berth_bits_next(span->picks, dim->length, end)) < dim->length;) {
		const char *joint = end ? "+" : "";

		end = berth_bits_next_clear(span->picks, dim->length, first);
		print_range(out, joint, first, end - 1);
	}
}

char *berth_placement_name(const struct berth_site *site, const struct berth_placement *placement)
{
	const struct berth_block *block = &placement->block;
	const struct berth_grid *grid = &berth_site_torus(site, block)->grid;
	char box[BERTH_CNODE_BOX_TEXT];
	char *name = NULL;
	size_t length;
	FILE *out = open_memstream(&name, &length);

	if (!out)
		return NULL;
	fputs(site->pods[block->machine].name, out);
	for (uint32_t d = 0; d < grid->rank; d++) {
		fputc(d ? 'x' : ':', out);
		print_span(out, &grid->dims[d], &block->spans[d]);
	}
	fprintf(out, ":%s", berth_block_facts(site, block).conn);
	if (block->boards)
		fprintf(out, ":N%02u", block->first_board);
	if (block->boards > 1)
		fprintf(out, "-N%02u", block->first_board + block->boards - 1);
	if (berth_cnode_box_size(&placement->box)) {
		berth_cnode_box_format(box, &placement->box);
		fprintf(out, "/%s", box);
	}
	if (!fclose(out))
		return name;
	free(name);
	return NULL;
}

struct boxes {
	FILE *out;
	const struct berth_block *block;
	const char *joint;
	char low[BERTH_BGQ_DIMS + 1], high[BERTH_BGQ_DIMS + 1];
};

static void print_boxes(struct boxes *boxes, uint32_t d)
{
	static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

	if (d == BERTH_BGQ_DIMS) {
		fprintf(boxes->out, "%s%s", boxes->joint, boxes->low);
		if (strcmp(boxes->low, boxes->high) != 0)
			fprintf(boxes->out, "x%s", boxes->high);
		boxes->joint = ",";
		return;
	}

	const uint64_t *picks = boxes->block->spans[d].picks;
	size_t length = sizeof(digits) - 1;

	for (size_t end = 0, first; (first = berth_bits_next(picks, length, end)) < length;) {
		end = berth_bits_next_clear(picks, length, first);
		boxes->low[d] = digits[first];
		boxes->high[d] = digits[end - 1];
		print_boxes(boxes, d + 1);
	}
}

void berth_print_midplanes(FILE *out, const struct berth_site *site,
			   const struct berth_block *block)
{
	if (site->midplane)
		print_boxes(&(struct boxes){ .out = out, .block = block, .joint = "" }, 0);
}
