/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps jobs that have whole blocks apart from all others. */
#include "cons/select/whole_blocks.h"

#include "cons/index/cluster_data.h"
#include "cons/index/job_table.h"
#include "cons/index/node_entry.h"
#include "cons/index/node_usage.h"
#include "cons/index/preemptees.h"
#include "cons/index/view_key.h"
#include "cons/select/context.h"
#include "cons/select/scratch.h"
#include "cons/select/topology.h"

#include <berth/decide.h>

bool berth_blocks_matter(const struct berth_search *search)
{
	return search->cluster->topologies && (search->cluster->jobs.whole_block_jobs ||
					       search->request->flags & BERTH_WHOLE_BLOCKS);
}

/* A job in the leaf that this one may not live with, and that outstays `moment`. */
static struct berth_job_entry *conflict_in(const struct berth_search *search,
					   const struct berth_topology *topology,
					   const struct berth_unit_entry *leaf,
					   const struct berth_moment *moment)
{
	bool whole = search->request->flags & BERTH_WHOLE_BLOCKS &&
		     topology->id == search->query->network;

	for (uint32_t p = leaf->first_piece; p < leaf->end_piece; p++) {
		const struct berth_piece *piece = &topology->by_leaf[p];

		for (uint64_t nodes = piece->nodes; nodes; nodes &= nodes - 1) {
			const struct berth_node_entry *node_entry =
				&search->cluster->nodes[64 * piece->word + __builtin_ctzll(nodes)];

			for (uint32_t i = 0; i < node_entry->count; i++) {
				const struct berth_node_alloc *alloc =
					berth_node_alloc_at(node_entry, i);

				bool owner = alloc->whole_blocks &&
					     alloc->job_entry->job.network == topology->id;

				if ((whole || owner) && !alloc->suspended &&
				    berth_eviction_at(alloc, &search->view->view_key, moment) ==
					    BERTH_KEEP)
					return alloc->job_entry;
			}
		}
	}
	return NULL;
}

static bool touches(const struct berth_topology *topology, const struct berth_unit_entry *leaf,
		    const uint64_t *nodes)
{
	for (uint32_t p = leaf->first_piece; p < leaf->end_piece; p++)
		if (topology->by_leaf[p].nodes & nodes[topology->by_leaf[p].word])
			return true;
	return false;
}

static bool can_be_taken_whole(const struct berth_topology *topology)
{
	return topology->network == BERTH_BLOCKS || topology->network == BERTH_EXCLUSIVE_UNITS;
}

/* A job's whole blocks are those of its own network, and bind the jobs of every other too. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names being declared
#define FOR_EACH_BLOCK(leaf, topology, search)                                           \
	for (const struct berth_topology *topology =                                     \
		     berth_blocks_matter(search) ? (search)->cluster->topologies : NULL; \
	     (topology); (topology) = (topology)->next)                                  \
		for (const struct berth_unit_entry *leaf = (topology)->units;            \
		     can_be_taken_whole(topology) &&                                     \
		     (leaf) < (topology)->units + (topology)->leaf_count;                \
		     (leaf)++)
// NOLINTEND(bugprone-macro-parentheses)

void berth_bar_blocks(const struct berth_search *search, uint64_t *nodes)
{
	FOR_EACH_BLOCK(leaf, topology, search) {
		if (touches(topology, leaf, nodes) &&
		    conflict_in(search, topology, leaf, &search->moment))
			for (uint32_t p = leaf->first_piece; p < leaf->end_piece; p++)
				nodes[topology->by_leaf[p].word] &= ~topology->by_leaf[p].nodes;
	}
}

void berth_clear_blocks(struct berth_search *search)
{
	struct berth_moment moment = { .time = search->moment.time, .marked = true };
	struct berth_job_entry *conflict;

	FOR_EACH_BLOCK(leaf, topology, search) {
		while (touches(topology, leaf, search->scratch->chosen) &&
		       (conflict = conflict_in(search, topology, leaf, &moment)) &&
		       conflict->eviction)
			berth_mark_victim(search->cluster, conflict, BERTH_MARKED_FINAL);
	}
}
