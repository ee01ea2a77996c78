/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Arrays for the adapter's own use. What Slurm will free must come from xmalloc() instead. */
#ifndef BERTH_SLURM_BUFFER_H
#define BERTH_SLURM_BUFFER_H

#include "slurm/compat/release.h"
#include "core/array.h"

/* berth_array_grow(), but out of memory it ends slurmctld, as Slurm's own allocator does. */
static inline void *grow_or_abort(void *array, size_t count, size_t wanted, size_t element_size)
{
	array = berth_array_grow(array, count, wanted, element_size);
	if (!array)
		fatal_abort("berth: out of memory");
	return array;
}

/* An array that is kept from call to call, so that the common path allocates nothing. */
#define BUFFER(type)                  \
	struct {                      \
		__typeof__(type) *at; \
		size_t size;          \
	}

/* Makes room for `wanted` elements. Old ones are kept, new ones are 0, and `at` is not NULL. */
#define buffer_reserve(buffer, wanted)                                                          \
	do {                                                                                    \
		size_t wanted_ = (wanted);                                                      \
                                                                                                \
		if (wanted_ >= (buffer)->size) {                                                \
			(buffer)->at = grow_or_abort((buffer)->at, (buffer)->size, wanted_ + 1, \
						     sizeof(__typeof__(*(buffer)->at)));        \
			(buffer)->size = wanted_ + 1;                                           \
		}                                                                               \
	} while (0)

/* Leaves it empty, and fit for use. */
#define buffer_free(buffer)          \
	do {                         \
		free((buffer)->at);  \
		(buffer)->at = NULL; \
		(buffer)->size = 0;  \
	} while (0)

#endif
