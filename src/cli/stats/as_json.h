/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints the figures as one JSON object. */
#ifndef BERTH_CLI_STATS_AS_JSON_H
#define BERTH_CLI_STATS_AS_JSON_H

#include "cli/stats/figures.h"

/* Writes to standard output. */
void print_figures_as_json(const struct figures *figures);

#endif
