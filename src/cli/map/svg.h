/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The marks of which berth map's picture is made. */
#ifndef BERTH_CLI_MAP_SVG_H
#define BERTH_CLI_MAP_SVG_H

#include <stdio.h>

#include "cli/map/figures.h"

#define PAGE_WIDTH 1000
#define MARGIN 20
#define LETTER_WIDTH 6 /* in a label, on average */

struct box {
	int x, y, width, height;
};

/* Begins the document. */
void svg_begin(FILE *out, int height);

/* `y` is the base line. */
void svg_text(FILE *out, const char *class, int x, int y, const char *text);

/* Like svg_text(), but no wider than box.width: the beginning of a longer text gives way. */
void svg_label(FILE *out, const char *class, struct box box, const char *text);

/* A box in the colour of a condition. */
void svg_box(FILE *out, struct box box, enum condition condition);

/* Divides a box among the conditions, by `parts`. */
void svg_bar(FILE *out, struct box box, const uint64_t *parts);

#endif
