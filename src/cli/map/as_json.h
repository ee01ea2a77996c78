/* SPDX-License-Identifier: GPL-2.0-or-later */
/* berth map as JSON. */
#ifndef BERTH_CLI_MAP_AS_JSON_H
#define BERTH_CLI_MAP_AS_JSON_H

#include "cli/map/chart.h"

/* Prints the chart as one document. */
void chart_as_json(const struct chart *chart);

#endif
