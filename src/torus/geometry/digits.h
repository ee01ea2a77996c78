/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the numbers in specs and in blocks' names. */
#ifndef BERTH_TORUS_DIGITS_H
#define BERTH_TORUS_DIGITS_H

#include <stdint.h>
#include <string.h>

#define BERTH_MOST_DIGITS 9 /* so that it fits in 32 bits */

/* Moves *text past a number and returns how many digits it has; 0 if it has none or too many. */
static inline int berth_read_digits(const char **text, uint32_t *number)
{
	size_t digits = strspn(*text, "0123456789");

	if (!digits || digits > BERTH_MOST_DIGITS)
		return 0;
	*number = 0;
	for (size_t i = 0; i < digits; i++)
		*number = 10 * *number + (uint32_t)(*(*text)++ - '0');
	return (int)digits;
}

#endif
