/* SPDX-License-Identifier: GPL-2.0-or-later */
/* berth map as a picture. */
#ifndef BERTH_CLI_MAP_AS_SVG_H
#define BERTH_CLI_MAP_AS_SVG_H

#include "cli/map/chart.h"

/* Writes the chart as an SVG document. */
void chart_as_svg(const struct chart *chart, FILE *out);

#endif
