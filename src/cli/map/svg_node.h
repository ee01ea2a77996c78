/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One node in berth map's picture, with a tooltip. */
#ifndef BERTH_CLI_MAP_SVG_NODE_H
#define BERTH_CLI_MAP_SVG_NODE_H

#include "cli/map/chart.h"
#include "cli/map/svg.h"

#define TILE_HEIGHT 33

/* Its name, a square for each GPU, and bars for its cores and memory. */
void draw_tile(FILE *out, struct box box, const struct chart_node *node);

/* A column of its GPUs; or, if it has none, a short box in the colour of most of its cores. */
void draw_cell(FILE *out, struct box box, const struct chart_node *node);

#endif
