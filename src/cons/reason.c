/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the reason for a choice of nodes from the candidate list that it has left behind. */
#include "cons/reason.h"

#include "cons/index/cluster_data.h"
#include "cons/index/state.h"
#include "cons/select/candidates.h"
#include "cons/select/context.h"
#include "cons/select/ranking.h"
#include "cons/select/scratch.h"
#include "cons/select/topology.h"

#include <berth/bitstring.h>

/* Some nodes of one group. */
struct part {
	const struct berth_candidate_group *group;
	uint64_t nodes;
};

struct rivals {
	struct part worst_chosen, best_left;
};

static struct rivals find_rivals(struct berth_cluster *cluster, const struct berth_request *request,
				 const struct berth_allocation *allocation)
{
	const struct berth_search search = { .request = request, .order = BERTH_BY_PREFERENCE };
	struct berth_scratch *scratch = cluster->scratch;
	struct part worst = { 0 }, best = { 0 };

	for (uint32_t i = 0; i < allocation->count; i++)
		berth_bits_set(scratch->chosen, allocation->shares[i].node);
	for (uint32_t i = 0; i < scratch->last_group_count; i++) {
		const struct berth_candidate_group *group = &scratch->groups[i];
		uint64_t chosen = group->nodes & scratch->chosen[group->word];
		uint64_t left = group->nodes & ~chosen;

		if (chosen && request->required)
			chosen &= ~request->required[group->word];
		if (chosen && (!worst.group || berth_is_better(&search, worst.group, group)))
			worst = (struct part){ group, chosen };
		if (left && (!best.group || berth_is_better(&search, group, best.group)))
			best = (struct part){ group, left };
	}
	for (uint32_t i = 0; i < allocation->count; i++)
		berth_bits_clear(scratch->chosen, allocation->shares[i].node);
	return (struct rivals){ worst, best };
}

static bool follows_network(const struct berth_cluster *cluster, const struct berth_query *query,
			    uint32_t node_count)
{
	const struct berth_topology *topology = cluster->topology;

	if (query->node_filter.binding || (topology && topology->network == BERTH_BLOCKS))
		return true;
	if (query->request->flags & BERTH_CONTIGUOUS)
		return false;
	return query->node_filter.narrow ||
	       (topology && node_count > 1 && !(query->request->flags & BERTH_IGNORE_NETWORK));
}

/* Follows berth_is_better(), for a chosen node that is no lighter than the one left. */
static enum berth_rule ranking_rule(const struct berth_request *request,
				    const struct berth_candidate_group *chosen,
				    const struct berth_candidate_group *left)
{
	if (chosen->weight > left->weight || chosen->grade > left->grade)
		return BERTH_RULE_WHOLE_JOB;
	if (request->flags & BERTH_LAST_NODES_FIRST)
		return BERTH_RULE_LAST_NODES;
	if (chosen->grade < left->grade) {
		if (chosen->node_fit.idles_gpus != left->node_fit.idles_gpus)
			return BERTH_RULE_IDLE_GPUS;
		return chosen->node_fit.shortfall != left->node_fit.shortfall
			       ? BERTH_RULE_LARGER_PART
			       : BERTH_RULE_NEAR_CORES;
	}
	if (chosen->cost == left->cost)
		return BERTH_RULE_TIE;
	if (chosen->cost > left->cost)
		return BERTH_RULE_WHOLE_JOB;
	return request->demand.flags & BERTH_LEAST_LOADED_NODE ? BERTH_RULE_LEAST_LOADED
							       : BERTH_RULE_PACKING;
}

static enum berth_rule rule_between(const struct berth_cluster *cluster,
				    const struct berth_query *query, const struct rivals *rivals,
				    uint32_t node_count)
{
	const struct berth_candidate_group *chosen = rivals->worst_chosen.group;
	const struct berth_candidate_group *left = rivals->best_left.group;

	if (chosen->weight < left->weight)
		return chosen->state->weight < left->state->weight ? BERTH_RULE_WEIGHT
								   : BERTH_RULE_PENALTY;
	if (query->node_selector)
		return BERTH_RULE_SELECTOR;
	if (follows_network(cluster, query, node_count))
		return BERTH_RULE_NETWORK;
	if (query->request->flags & BERTH_CONTIGUOUS && node_count > 1)
		return BERTH_RULE_CONTIGUOUS;
	return ranking_rule(query->request, chosen, left);
}

static struct berth_ranked_node node_of(struct part part, bool highest)
{
	return (struct berth_ranked_node){
		.node = 64 * part.group->word +
			(highest ? 63 - __builtin_clzll(part.nodes) : __builtin_ctzll(part.nodes)),
		.weight = part.group->state->weight,
		.free_cpus = part.group->state->free_cpus,
	};
}

struct berth_reason berth_decision_reason(struct berth_cluster *cluster,
					  const struct berth_query *query,
					  const struct berth_decision *decision)
{
	struct berth_reason reason = { .rule = BERTH_RULE_VICTIMS,
				       .chosen.node = BERTH_NONE,
				       .runner_up.node = BERTH_NONE };

	/* The list then holds only the nodes that the victims free. */
	if (decision->victim_count)
		return reason;

	struct rivals rivals = find_rivals(cluster, query->request, &decision->allocation);
	bool from_the_end = query->request->flags & BERTH_LAST_NODES_FIRST;

	if (!rivals.worst_chosen.group || !rivals.best_left.group) {
		reason.rule = rivals.worst_chosen.group ? BERTH_RULE_ONLY_ROOM : BERTH_RULE_NAMED;
		return reason;
	}
	reason.rule = rule_between(cluster, query, &rivals, decision->allocation.count);
	reason.chosen = node_of(rivals.worst_chosen, !from_the_end);
	reason.runner_up = node_of(rivals.best_left, from_the_end);
	return reason;
}
