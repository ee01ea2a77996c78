/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The head of berth map's picture: the totals, and the causes. */
#ifndef BERTH_CLI_MAP_SVG_SUMMARY_H
#define BERTH_CLI_MAP_SVG_SUMMARY_H

#include "cli/map/findings.h"

/* Where it ends. */
int summary_bottom(const struct chart *chart, const struct findings *findings);

/* Draws it at the top of the page. */
void draw_summary(FILE *out, const struct chart *chart, const struct findings *findings);

#endif
