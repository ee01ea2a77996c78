/* SPDX-License-Identifier: GPL-2.0-or-later */
/* berth map as text. */
#ifndef BERTH_CLI_MAP_AS_TEXT_H
#define BERTH_CLI_MAP_AS_TEXT_H

#include "cli/map/chart.h"

/* Prints the chart for a terminal. */
void chart_as_text(const struct chart *chart, bool row_for_each_node);

#endif
