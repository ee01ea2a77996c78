/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One search for nodes that are close on the network. */
#ifndef BERTH_CONS_TOPO_H
#define BERTH_CONS_TOPO_H

#include "cons/select/topology.h"

struct berth_topology_search {
	struct berth_search *search;
	struct berth_topology *topology;
	struct berth_job_totals job_totals;
	struct berth_pick_bounds bounds;
	uint64_t *scope;	/* the nodes that may be used */
	uint32_t base;		/* picks before this one belong to earlier segments */
	uint32_t top_level;	/* the job must lie within one unit no higher than this */
	uint32_t subunit_level; /* and within this many units of this level... */
	uint32_t subunit_limit; /* ...unless that is 0 */
};

/* compact.c */
/* Works out what is open on each leaf under the search's filter. */
void berth_tally_leaves(const struct berth_topology_search *topo);
/* Lists a unit's members of one level, or itself if it is no higher. */
uint32_t berth_list_at(const struct berth_topology *topology, struct berth_unit_entry *unit,
		       uint32_t level, struct berth_unit_entry **list);
/* Meets the need on the first `leaves` of the topology's list. */
bool berth_fill_listed(const struct berth_topology_search *topo, uint32_t leaves);
/* Leaves in the search the filter under which it succeeded. */
bool berth_fill_by_weight(struct berth_topology_search *topo);
void berth_set_block_limits(struct berth_topology_search *topo, uint32_t nodes);

/* segments.c */
bool berth_fill_segments(struct berth_topology_search topo);

#endif
