/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The search for nodes that are close on the network. */
#ifndef BERTH_CONS_SELECT_COMPACT_H
#define BERTH_CONS_SELECT_COMPACT_H

#include "cons/fit/job_totals.h"
#include "cons/select/context.h"
#include "cons/select/ranking.h"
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

/* Works out what is open on each leaf within the search's bounds. */
void berth_tally_leaves(const struct berth_topology_search *topo);

/* Adds up the leaves' tallies for a unit above them. */
void berth_tally_upper(const struct berth_topology *topology, struct berth_unit_entry *unit);

/* Lists a unit's members of one level, or itself if it is no higher. Returns how many. */
uint32_t berth_list_at(const struct berth_topology *topology, struct berth_unit_entry *unit,
		       uint32_t level, struct berth_unit_entry **list);

/* Meets the totals on the first `leaves` of the topology's list; or fails, and adds none. */
bool berth_fill_listed(const struct berth_topology_search *topo, uint32_t leaves);

/* Meets the totals under the lowest unit that can. Leaves in *topo the bounds that did. */
bool berth_fill_by_weight(struct berth_topology_search *topo);

/* Sets the levels and the limit of the search for a job or segment of `nodes`. */
void berth_set_block_limits(struct berth_topology_search *topo, uint32_t nodes);

/* Of the sizes up to `nodes`, none above the result can be placed whole on the blocks. */
uint32_t berth_largest_in_blocks(struct berth_search *search, uint32_t nodes);

#endif
