/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Arithmetic on amounts that users ask for: it saturates instead of wrapping. */
#ifndef BERTH_CORE_ARITHMETIC_H
#define BERTH_CORE_ARITHMETIC_H

#include <stdint.h>

/* The smaller. */
static inline uint64_t berth_min(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

/* The larger. */
static inline uint64_t berth_max(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

/* a - b, or 0. */
static inline uint64_t berth_less(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

/* a + b, or UINT64_MAX. */
static inline uint64_t berth_plus(uint64_t a, uint64_t b)
{
	return a + b < a ? UINT64_MAX : a + b;
}

/* a * b, or UINT64_MAX. */
static inline uint64_t berth_times(uint64_t a, uint64_t b)
{
	uint64_t product;

	return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

/* a / b, rounded up; b must not be 0. */
static inline uint64_t berth_divide_up(uint64_t a, uint64_t b)
{
	return a / b + (a % b != 0);
}

#endif
