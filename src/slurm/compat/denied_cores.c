/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/compat/denied_cores.h"

#include <berth/bitstring.h>

static void mark_flat(uint64_t *nodes, uint32_t count, bitstr_t *flat)
{
	const uint64_t *cores = words_of(flat);
	size_t size = size_of_bitmap(flat);
	uint32_t node = 0;

	for (size_t core = berth_bits_next(cores, size, 0); core < size && node < count; node++) {
		size_t end = cr_get_coremap_offset(node + 1);

		if (core < end) {
			berth_bits_set(nodes, node);
			core = berth_bits_next(cores, size, end);
		}
	}
}

void mark_denied_nodes(uint64_t *nodes, uint32_t count, struct denied_cores denied)
{
	if (denied.flat)
		mark_flat(nodes, count, denied.flat);
	for (uint32_t node = 0; denied.by_node && node < count; node++)
		if (denied.by_node[node])
			berth_bits_set(nodes, node);
}

void copy_denied_cores(struct berth_core_array *array, uint32_t node, struct denied_cores denied)
{
	uint64_t *cores = berth_core_array_node(array, node);
	size_t count = berth_core_array_cores(array, node);
	bitstr_t *own = denied.by_node ? denied.by_node[node] : NULL;

	berth_bits_clear_all(cores, count);
	if (own) {
		berth_bits_copy_range(cores, 0, words_of(own), 0, MIN(count, size_of_bitmap(own)));
	} else if (denied.flat) {
		size_t first = cr_get_coremap_offset(node);

		if (first + count <= size_of_bitmap(denied.flat))
			berth_bits_copy_range(cores, 0, words_of(denied.flat), first, count);
	}
}
