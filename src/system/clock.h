/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The clock for deadlines and durations. */
#ifndef BERTH_SYSTEM_CLOCK_H
#define BERTH_SYSTEM_CLOCK_H

#include <stdint.h>
#include <time.h>

/* Milliseconds from an arbitrary moment. They never go back. */
static inline int64_t monotonic_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Likewise in nanoseconds. */
static inline int64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

#endif
