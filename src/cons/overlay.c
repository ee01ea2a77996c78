/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes an overlay from a core_array. */
#include <berth/overlay.h>

#include <berth/bitstring.h>

#include <stdlib.h>

#include "cons/index/cluster_data.h"

struct berth_core_array *berth_cluster_core_array(const struct berth_cluster *cluster)
{
	uint32_t *cores = calloc((size_t)cluster->node_count + 1, sizeof(*cores));

	if (!cores)
		return NULL;
	for (uint32_t index = 0; index < cluster->node_count; index++) {
		const struct berth_node *node = berth_cluster_node(cluster, index);

		cores[index] = node ? (uint32_t)node->sockets * node->cores_per_socket : 0;
	}

	struct berth_core_array *array = berth_core_array_create(cores, cluster->node_count);

	free(cores);
	return array;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the overlay's signature
static void withhold(void *array, uint32_t node, uint64_t *cores, uint64_t *slots)
{
	(void)slots;
	berth_core_array_add_to(cores, array, node);
}

struct berth_overlay berth_overlay_of_cores(const uint64_t *nodes,
					    const struct berth_core_array *cores)
{
	return (struct berth_overlay){ nodes, withhold, (void *)cores };
}
