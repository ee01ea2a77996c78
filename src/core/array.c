/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/array.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static size_t capacity_for(size_t count)
{
	return count < 2 ? count : (size_t)2 << (63 - __builtin_clzll(count - 1));
}

void *berth_array_grow(void *array, size_t count, size_t wanted, size_t element_size)
{
	if (wanted <= count)
		return array;
	/* Its capacity would wrap round to 0. */
	if (wanted > SIZE_MAX / 2)
		return NULL;
	if (wanted > capacity_for(count))
		array = reallocarray(array, capacity_for(wanted), element_size);
	if (array)
		memset((char *)array + count * element_size, 0, (wanted - count) * element_size);
	return array;
}
