/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The causes of idle GPUs, summed over the nodes and put into words. */
#ifndef BERTH_CLI_MAP_FINDINGS_H
#define BERTH_CLI_MAP_FINDINGS_H

#include "cli/map/chart.h"

#define MOST_FINDINGS 8

/* The largest causes, one a line; a last line sums up any others. */
struct findings {
	char *lines[MOST_FINDINGS + 1];
	size_t count;
};

/* Sums them up. */
struct findings findings_of(const struct chart *chart);

/* Frees the lines. */
void findings_free(struct findings *findings);

/* "12 of 32 GPUs are idle; 3 of those are free". The caller frees the text. */
char *headline_of(const struct chart *chart);

/* "2 a100 stranded: no cores beside them". The caller frees the text. */
char *cause_text(const struct cause *cause);

/* What to say if the chart is estimated. */
extern const char estimate_note[];

#endif
