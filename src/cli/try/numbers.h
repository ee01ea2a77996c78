/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Statistics of a list of numbers. Each is NAN if there are too few. */
#ifndef BERTH_CLI_TRY_NUMBERS_H
#define BERTH_CLI_TRY_NUMBERS_H

#include <stddef.h>

struct numbers {
	double *list;
	size_t count;
};

/* The arithmetic one. */
double mean(const struct numbers *numbers);

/* As estimated from a sample. */
double standard_deviation(const struct numbers *numbers);

/* The least that this share of them do not exceed. Sorts them. */
double percentile(struct numbers *numbers, double share);

#endif
