/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Arrays that grow one element at a time, and keep no capacity beside their count. */
#ifndef BERTH_CORE_ROOM_H
#define BERTH_CORE_ROOM_H

#include <stdlib.h>

/* The array with room for one more: it doubles at each power of two. NULL if memory is short. */
static inline void *berth_with_room(void *array, size_t count, size_t element_size)
{
	if (count & (count - 1))
		return array;
	return reallocarray(array, count ? 2 * count : 1, element_size);
}

#endif
