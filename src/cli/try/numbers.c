/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/numbers.h"

#include <math.h>
#include <stdlib.h>

double mean(const struct numbers *numbers)
{
	double sum = 0;

	for (size_t i = 0; i < numbers->count; i++)
		sum += numbers->list[i];
	return numbers->count ? sum / (double)numbers->count : NAN;
}

double standard_deviation(const struct numbers *numbers)
{
	double middle = mean(numbers), squares = 0;

	for (size_t i = 0; i < numbers->count; i++)
		squares += (numbers->list[i] - middle) * (numbers->list[i] - middle);
	return numbers->count > 1 ? sqrt(squares / (double)(numbers->count - 1)) : NAN;
}

static int compare_numbers(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

double percentile(struct numbers *numbers, double share)
{
	if (numbers->count == 0)
		return NAN;
	qsort(numbers->list, numbers->count, sizeof(*numbers->list), compare_numbers);
	return numbers->list[(size_t)ceil(share * (double)numbers->count) - 1];
}
