/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Draws each torus as panels: the last dimension runs across, and the one before it down. */

#include "cli/block/draw.h"

#include <stdlib.h>
#include <string.h>

#include "cli/text.h"

#define TEXT_COLUMNS 100
#define PICTURE_COLUMNS 70
#define PIXELS 16
#define KEY ". free  - free, with a wire passing through  + small jobs  ? busy  # down or in error"

static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

struct mark {
	char symbol;
	const struct block_job *job;
};

struct sheet {
	const struct berth_pod *pod;
	struct mark *marks; /* for each cell */
	uint32_t width, height, panels;
	uint32_t pitch, abreast; /* columns from one panel to the next, and panels side by side */
};

static char letter_of(size_t job)
{
	return letters[job % strlen(letters)];
}

static void paint(const struct sheet *sheet, const struct berth_block *block, struct mark mark)
{
	const struct berth_torus *torus = sheet->pod->torus;
	uint64_t *sets =
		allocated(calloc((size_t)(1 + torus->grid.rank) * torus->words, sizeof(uint64_t)));

	berth_block_add_cells(torus, block, sets);
	berth_block_add_wires(torus, block, sets + torus->words);
	for (uint32_t d = 1; d <= torus->grid.rank; d++)
		BERTH_FOR_EACH_BIT(cell, sets + d * torus->words, torus->cells)
			if (sheet->marks[cell].symbol == '.')
				sheet->marks[cell].symbol = '-';
	BERTH_FOR_EACH_BIT(cell, sets, torus->cells)
		sheet->marks[cell] = mark;
	free(sets);
}

static void mark_cells(const struct block_model *model, uint32_t machine, const struct sheet *sheet)
{
	const struct berth_block_entry *entry;

	for (uint32_t cell = 0; cell < sheet->pod->torus->cells; cell++) {
		uint32_t node = sheet->pod->nodes[cell];

		if (node == BERTH_HOLE)
			sheet->marks[cell].symbol = ' ';
		else if (!berth_bits_test(model->up, node))
			sheet->marks[cell].symbol = '#';
		else
			sheet->marks[cell].symbol =
				berth_bits_test(model->usable, node) ? '.' : '?';
	}
	for (uint32_t i = 0; (entry = berth_block_table_entry(model->table, i)); i++)
		if (entry->error && entry->block.machine == machine)
			paint(sheet, &entry->block, (struct mark){ '#', NULL });
	for (size_t i = 0; i < model->job_count; i++) {
		const struct block_job *job = model->jobs[i];
		struct berth_cnode_box box = berth_placement_box(&job->place);

		if (job->place.block.machine == machine)
			paint(sheet, &job->place.block,
			      berth_cnode_box_size(&box) < BERTH_CNODES
				      ? (struct mark){ '+', NULL }
				      : (struct mark){ letter_of(i), job });
	}
}

/* The coordinates that a panel's cells have in common. */
static void name_panel(char text[BERTH_POINT_TEXT], const struct sheet *sheet, uint32_t panel)
{
	struct berth_point point =
		berth_torus_point(sheet->pod->torus, panel * sheet->width * sheet->height);

	point.rank = point.rank > 2 ? point.rank - 2 : 0;
	berth_point_format(text, &point);
}

static struct sheet make_sheet(const struct block_model *model, uint32_t machine, uint32_t columns)
{
	const struct berth_pod *pod = &model->site->pods[machine];
	const struct berth_grid *grid = &pod->torus->grid;
	struct sheet sheet = {
		.pod = pod,
		.marks = allocated(calloc(pod->torus->cells, sizeof(struct mark))),
		.width = grid->dims[grid->rank - 1].length,
		.height = grid->rank > 1 ? grid->dims[grid->rank - 2].length : 1,
	};
	char last[BERTH_POINT_TEXT];

	sheet.panels = pod->torus->cells / sheet.width / sheet.height;
	name_panel(last, &sheet, sheet.panels - 1);
	sheet.pitch = 2 + (sheet.width > strlen(last) ? sheet.width : strlen(last));
	sheet.abreast = sheet.pitch < columns ? columns / sheet.pitch : 1;
	mark_cells(model, machine, &sheet);
	return sheet;
}

static void print_band(const struct sheet *sheet, uint32_t first)
{
	uint32_t end =
		first + sheet->abreast < sheet->panels ? first + sheet->abreast : sheet->panels;
	char name[BERTH_POINT_TEXT];

	for (uint32_t panel = first; sheet->pod->torus->grid.rank > 2 && panel < end; panel++) {
		name_panel(name, sheet, panel);
		printf(panel + 1 < end ? "%-*s" : "%.*s\n", (int)sheet->pitch, name);
	}
	for (uint32_t row = 0; row < sheet->height; row++) {
		for (uint32_t panel = first; panel < end; panel++) {
			printf("%*s", panel > first ? (int)(sheet->pitch - sheet->width) : 0, "");
			for (uint32_t column = 0; column < sheet->width; column++)
				putchar(sheet->marks[(panel * sheet->height + row) * sheet->width +
						     column]
						.symbol);
		}
		putchar('\n');
	}
	putchar('\n');
}

void draw_as_text(const struct block_model *model)
{
	for (uint32_t machine = 0; machine < model->site->pod_count; machine++) {
		struct sheet sheet = make_sheet(model, machine, TEXT_COLUMNS);

		say("%s", sheet.pod->name);
		for (uint32_t panel = 0; panel < sheet.panels; panel += sheet.abreast)
			print_band(&sheet, panel);
		free(sheet.marks);
	}
	puts(KEY);
	for (size_t i = 0; i < model->job_count; i++) {
		const struct berth_placement *place = &model->jobs[i]->place;
		struct berth_cnode_box box = berth_placement_box(place);
		char *name = place_name(model, place);

		say("%c job %u in %s",
		    berth_cnode_box_size(&box) < BERTH_CNODES ? '+' : letter_of(i),
		    model->jobs[i]->id, name);
		free(name);
	}
}

static void put_cell(FILE *out, const char *node, const struct mark *mark, uint32_t x, uint32_t y)
{
	fprintf(out, "<g><title>");
	put_xml(out, node);
	if (mark->job)
		fprintf(out, ": job %u", mark->job->id);
	fprintf(out, "</title><rect x='%u' y='%u' width='%d' height='%d' fill='", x * PIXELS,
		y * PIXELS, PIXELS - 1, PIXELS - 1);
	/* Steps of 137 degrees keep neighbouring ids apart in hue. */
	if (mark->job)
		fprintf(out, "hsl(%u,60%%,72%%)", mark->job->id % 360 * 137 % 360);
	else
		fputs(strchr(".-", mark->symbol) ? "#eee" : "#aaa", out);
	fprintf(out, "'/><text x='%u' y='%u'>%c</text></g>\n", x * PIXELS + 4, y * PIXELS + 12,
		mark->symbol);
}

/* Draws from row `top` on, unless `out` is NULL, and returns the first row below. */
static uint32_t put_sheet(FILE *out, const struct block_model *model, const struct sheet *sheet,
			  uint32_t top)
{
	char name[BERTH_POINT_TEXT];
	uint32_t band = sheet->height + 2;

	if (out)
		fprintf(out, "<text x='%d' y='%u' font-weight='bold'>%s</text>\n", PIXELS,
			top * PIXELS, sheet->pod->name);
	for (uint32_t panel = 0, cell = 0; out && panel < sheet->panels; panel++) {
		uint32_t x = 1 + panel % sheet->abreast * sheet->pitch;
		uint32_t y = top + 1 + panel / sheet->abreast * band;

		name_panel(name, sheet, panel);
		fprintf(out, "<text x='%u' y='%u'>%s</text>\n", x * PIXELS, y * PIXELS - 3, name);
		for (uint32_t i = 0; i < sheet->width * sheet->height; i++, cell++)
			if (sheet->pod->nodes[cell] != BERTH_HOLE)
				put_cell(out, model->site->names[sheet->pod->nodes[cell]],
					 &sheet->marks[cell], x + i % sheet->width,
					 y + i / sheet->width);
	}
	return top + 1 + (sheet->panels + sheet->abreast - 1) / sheet->abreast * band;
}

static void put_picture(FILE *out, const struct block_model *model)
{
	uint32_t count = model->site->pod_count;
	struct sheet *sheets = allocated(calloc(count, sizeof(*sheets)));
	uint32_t columns = PICTURE_COLUMNS;
	uint32_t rows = 1;

	for (uint32_t i = 0; i < count; i++) {
		sheets[i] = make_sheet(model, i, PICTURE_COLUMNS);
		rows = put_sheet(NULL, model, &sheets[i], rows);
		columns = sheets[i].pitch > columns ? sheets[i].pitch : columns;
	}
	fprintf(out,
		"<svg xmlns='http://www.w3.org/2000/svg' width='%u' height='%u' font-family='monospace' font-size='12'>\n"
		"<rect width='100%%' height='100%%' fill='white'/>\n"
		"<text x='%d' y='%u' xml:space='preserve'>" KEY "</text>\n",
		columns * PIXELS, (rows + 1) * PIXELS, PIXELS, rows * PIXELS);
	for (uint32_t i = 0, top = 1; i < count; i++) {
		top = put_sheet(out, model, &sheets[i], top);
		free(sheets[i].marks);
	}
	fputs("</svg>\n", out);
	free(sheets);
}

void draw_as_svg(const struct block_model *model, const char *path)
{
	FILE *out = create_file(path);

	put_picture(out, model);
	finish_file(out, path);
}
