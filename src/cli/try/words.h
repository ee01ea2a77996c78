/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Figures as people read them. */
#ifndef BERTH_CLI_TRY_WORDS_H
#define BERTH_CLI_TRY_WORDS_H

#include "cli/text.h"
#include "cli/try/figures.h"

/* "12 ms", "40 s", "5.2 min", "3.1 h", "9.0 days". */
struct short_text duration_text(double seconds);

/* In the figure's unit, or "-" for NAN. */
struct short_text figure_text(enum figure figure, double value);

/* "better", "worse" or "". */
const char *verdict_text(enum verdict verdict);

#endif
