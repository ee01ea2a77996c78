/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A walk over thousands of scattered records mostly waits for memory, unless it asks ahead. */
#ifndef BERTH_CORE_PREFETCH_H
#define BERTH_CORE_PREFETCH_H

#include <stddef.h>

#define BERTH_CACHE_LINE 64

/* How many records ahead to ask. */
#define BERTH_AHEAD 6

/* Has the processor begin to load some bytes, without reading them. Accepts NULL. */
static inline __attribute__((always_inline)) void berth_prefetch(const void *bytes, size_t size)
{
	if (!bytes || !size)
		return;
	for (size_t offset = 0; offset < size; offset += BERTH_CACHE_LINE)
		__builtin_prefetch((const char *)bytes + offset);
	__builtin_prefetch((const char *)bytes + size - 1);
}

#endif
