/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints the figures for people. */
#ifndef BERTH_CLI_STATS_AS_TEXT_H
#define BERTH_CLI_STATS_AS_TEXT_H

#include "cli/stats/figures.h"

/* Writes to standard output. */
void print_figures_as_text(const struct figures *figures);

#endif
