/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * network: what berth_decide() knows of a job's place on the network, beyond
 * its nodes. The answers last until the next decision on the cluster.
 */
#ifndef BERTH_NETWORK_H
#define BERTH_NETWORK_H

#include <berth/cluster.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The first GRES of a request that are asked for by the job's total alone. */
#define BERTH_NODE_FILTER_GRES 2

/* What the nodes that a node filter leaves must add up to. Zero means not asked. */
struct berth_node_filter_totals {
	uint32_t min_nodes, wanted_nodes, max_nodes;
	uint64_t tasks;
	uint64_t totals[BERTH_NODE_FILTER_GRES];
};

/* These two are for a node filter's `narrow`, and only while it runs. */
struct berth_node_filter_totals berth_node_filter_totals(const struct berth_cluster *cluster);
/* How much of one of the totals a node could give. The node must be one of those shown. */
uint32_t berth_node_filter_gres(const struct berth_cluster *cluster, uint32_t node, uint32_t total);

/*
 * After BERTH_OK: the segment, from 1, of the allocation's share at `place`;
 * 0 if the job has not been cut into segments of blocks.
 */
uint32_t berth_segment_of(const struct berth_cluster *cluster, uint32_t place);

enum berth_shortage {
	BERTH_SHORT_OF_NODES, /* too few have any room, or a required one has none */
	BERTH_SHORT_OF_UNITS, /* no unit of the network has the nodes and tasks */
	BERTH_SHORT_OF_GRES,  /* a block has those, but not the job's total of a GRES */
};

/* After a refusal of BERTH_NOW: what the last try lacked. */
enum berth_shortage berth_shortage(const struct berth_cluster *cluster);

#ifdef __cplusplus
}
#endif

#endif
