/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps jobs that have whole blocks apart from all others. */
#include "topology.h"

bool berth_blocks_matter(const struct berth_search *search)
{
	return search->cluster->topologies && (search->cluster->tenants.whole_block_jobs ||
					       search->request->flags & BERTH_WHOLE_BLOCKS);
}

/* A job in the leaf that this one may not live with, and that outstays `moment`. */
static struct berth_tenant *rival_in(const struct berth_search *search,
				     const struct berth_topology *topology,
				     const struct berth_branch *leaf,
				     const struct berth_moment *moment)
{
	bool whole = search->request->flags & BERTH_WHOLE_BLOCKS &&
		     topology->id == search->query->network;

	for (uint32_t p = leaf->first_piece; p < leaf->end_piece; p++) {
		const struct berth_piece *piece = &topology->by_leaf[p];

		for (uint64_t nodes = piece->nodes; nodes; nodes &= nodes - 1) {
			const struct berth_host *host =
				&search->cluster->hosts[64 * piece->word + __builtin_ctzll(nodes)];

			for (uint32_t i = 0; i < host->count; i++) {
				const struct berth_holding *holding = berth_holding_at(host, i);

				bool owner = holding->whole_blocks &&
					     holding->tenant->job.network == topology->id;

				if ((whole || owner) && !holding->suspended &&
				    berth_fate(holding, &search->view->rule, moment) == BERTH_KEEP)
					return holding->tenant;
			}
		}
	}
	return NULL;
}

static bool touches(const struct berth_topology *topology, const struct berth_branch *leaf,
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
		for (const struct berth_branch *leaf = (topology)->units;                \
		     can_be_taken_whole(topology) &&                                     \
		     (leaf) < (topology)->units + (topology)->leaf_count;                \
		     (leaf)++)
// NOLINTEND(bugprone-macro-parentheses)

void berth_bar_blocks(const struct berth_search *search, uint64_t *nodes)
{
	FOR_EACH_BLOCK(leaf, topology, search) {
		if (touches(topology, leaf, nodes) &&
		    rival_in(search, topology, leaf, &search->moment))
			for (uint32_t p = leaf->first_piece; p < leaf->end_piece; p++)
				nodes[topology->by_leaf[p].word] &= ~topology->by_leaf[p].nodes;
	}
}

void berth_clear_blocks(struct berth_search *search)
{
	struct berth_moment moment = { .time = search->moment.time, .doomed = true };
	struct berth_tenant *rival;

	FOR_EACH_BLOCK(leaf, topology, search) {
		while (touches(topology, leaf, search->scratch->chosen) &&
		       (rival = rival_in(search, topology, leaf, &moment)) && rival->eviction)
			berth_doom(search->cluster, rival, BERTH_LOST);
	}
}
