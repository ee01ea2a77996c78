/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Follows the timeline block by block. Enough nodes come free in a large cluster long before
 * enough do in one block, and a try at each of the moments between would be in vain.
 */
#include "cons/select/block_wait.h"

#include "cons/fit/job_totals.h"
#include "cons/index/cluster_data.h"
#include "cons/select/candidates.h"
#include "cons/select/compact.h"
#include "cons/select/context.h"
#include "cons/select/fewest.h"
#include "cons/select/picks.h"
#include "cons/select/ranking.h"
#include "cons/select/scratch.h"
#include "cons/select/split.h"
#include "cons/select/timeline.h"
#include "cons/select/topology.h"
#include "cons/select/whole_blocks.h"

#include <berth/bitstring.h>

/* The job comes in parts, each of which must lie in one block: its segments, or all of it. */
struct wait {
	struct berth_topology_search topo;
	uint32_t segment; /* 0 for none */
	int64_t missing;  /* parts that no block has room for */
};

/* Whether the size of block is fixed, and the timeline tells of every node that comes free. */
static bool can_tell(const struct berth_search *search)
{
	const struct berth_cluster *cluster = search->cluster;
	const struct berth_query *query = search->query;

	for (uint32_t i = 0; search->job_totals.least.gres_totals[0] && i < cluster->class_count;
	     i++)
		if (berth_split_matters(search->shape, cluster->classes[i]))
			return false;
	return cluster->topology && cluster->topology->network == BERTH_BLOCKS &&
	       !search->request->required && !search->request->sizes && !query->node_selector &&
	       !query->overlay.nodes && !berth_blocks_matter(search) &&
	       berth_bits_subset(search->scratch->candidates, cluster->topology->nodes,
				 cluster->node_count);
}

/* The block of the job's size that a leaf is in; NULL if the blocks do not nest. */
static struct berth_unit_entry *block_of(const struct wait *wait, uint32_t leaf)
{
	struct berth_unit_entry *units = wait->topo.topology->units;
	struct berth_unit_entry *unit = &units[leaf];

	while (unit && unit->level < wait->topo.top_level)
		unit = unit->parent_count == 1 ? &units[unit->parent] : NULL;
	return unit;
}

static int64_t parts_in(const struct wait *wait, const struct berth_unit_entry *block)
{
	return wait->segment ? block->open.nodes / wait->segment
			     : berth_covers(&block->open, &wait->topo.job_totals.least);
}

/* Counts what each block has room for at the search's moment. False if they do not nest. */
static bool count_parts(struct wait *wait)
{
	const struct berth_topology *topology = wait->topo.topology;

	for (uint32_t leaf = 0; leaf < topology->leaf_count; leaf++)
		if (topology->units[leaf].first_piece < topology->units[leaf].end_piece &&
		    !block_of(wait, leaf))
			return false;
	berth_candidates_gather(wait->topo.search, NULL);
	berth_tally_leaves(&wait->topo);
	for (uint32_t i = 0; i < topology->unit_count; i++) {
		struct berth_unit_entry *unit = &topology->units[i];

		if (unit->level != wait->topo.top_level)
			continue;
		if (unit->level)
			berth_tally_upper(topology, unit);
		wait->missing -= parts_in(wait, unit);
	}
	return true;
}

static void count_event(struct wait *wait, const struct berth_event *event, uint64_t bits)
{
	BERTH_FOR_EACH_PIECE(piece, wait->topo.topology, event->word) {
		if (!(piece->nodes & bits))
			continue;

		struct berth_unit_entry *block = block_of(wait, piece->leaf);

		wait->missing += parts_in(wait, block);
		berth_event_add(&block->open, event, piece->nodes & bits);
		wait->missing -= parts_in(wait, block);
	}
}

int64_t berth_wait_for_blocks(struct berth_search *search, int64_t until)
{
	const struct berth_job_totals *job_totals = &search->job_totals;
	int64_t time = search->moment.time;
	struct wait wait = {
		.topo = { search, search->cluster->topology, *job_totals, BERTH_ANY_NODE },
		.missing = 1,
	};

	berth_unpick(search, 0);
	if (!can_tell(search))
		return time;
	if (search->request->segment && search->request->segment <= job_totals->least.nodes) {
		wait.segment = search->request->segment;
		wait.missing = job_totals->least.nodes / wait.segment;
	}
	berth_set_block_limits(&wait.topo, wait.segment
						   ? wait.segment
						   : berth_fewest_empty_nodes(search, job_totals));
	if (!count_parts(&wait))
		return time;
	for (size_t i = 0; wait.missing > 0; i++) {
		const struct berth_event *event = berth_timeline_event(search, i, until);

		if (!event)
			return INT64_MAX;

		uint64_t bits = event->bits & search->scratch->candidates[event->word];

		if (event->time > search->moment.time && bits) {
			count_event(&wait, event, bits);
			time = event->time;
		}
	}
	return time;
}
