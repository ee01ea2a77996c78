/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The growable array: a pointer that starts out NULL, and a count. Its capacity is not stored,
 * because it is always at least the count rounded up to a power of two.
 */
#ifndef BERTH_GROWABLE_ARRAY_H
#define BERTH_GROWABLE_ARRAY_H

#include <stddef.h>

/*
 * The array with room for `wanted` elements, at least 1; those from `count` on are zeroed. The
 * caller stores it and raises its count, and may lower that at any time. NULL if memory is short:
 * the old array is then intact. Release it with free().
 */
void *berth_array_grow(void *array, size_t count, size_t wanted, size_t element_size);

#endif
