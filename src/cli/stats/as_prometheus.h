/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints the figures in Prometheus's text format. */
#ifndef BERTH_CLI_STATS_AS_PROMETHEUS_H
#define BERTH_CLI_STATS_AS_PROMETHEUS_H

#include "cli/stats/figures.h"

/* Writes to standard output. */
void print_figures_as_prometheus(const struct figures *figures);

#endif
