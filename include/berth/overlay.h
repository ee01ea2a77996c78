/* SPDX-License-Identifier: GPL-2.0-or-later */
/* overlay: keeps a query off a set of cores on each node, such as those of reservations. */
#ifndef BERTH_OVERLAY_H
#define BERTH_OVERLAY_H

#include <berth/core_array.h>
#include <berth/decide.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An empty array with the cluster's nodes and their cores, to destroy; NULL if memory is short. */
struct berth_core_array *berth_cluster_core_array(const struct berth_cluster *cluster);

/*
 * An overlay that withholds `cores`, an array of that shape, on just `nodes`, which may be NULL
 * for none. It points to both.
 */
struct berth_overlay berth_overlay_of_cores(const uint64_t *nodes,
					    const struct berth_core_array *cores);

#ifdef __cplusplus
}
#endif

#endif
