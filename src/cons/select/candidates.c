/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gathers the candidate list: the nodes that can take a part of the job, in groups. */
#include "cons/select/candidates.h"

#include "cons/cost/preference.h"
#include "cons/fit/job_totals.h"
#include "cons/fit/node_fit.h"
#include "cons/fit/shape.h"
#include "cons/index/cluster_data.h"
#include "cons/index/machine.h"
#include "cons/index/node_usage.h"
#include "cons/index/state.h"
#include "cons/index/view.h"
#include "cons/index/view_key.h"
#include "cons/select/context.h"
#include "cons/select/sample.h"
#include "cons/select/scratch.h"
#include "cons/select/timeline.h"
#include "cons/select/whole_blocks.h"
#include "core/arithmetic.h"

#include <berth/decide.h>

#include <stdlib.h>

static const struct berth_node_usage *node_usage_at(struct berth_search *search, uint32_t node,
						    const struct berth_moment *moment)
{
	struct berth_node_usage *node_usage =
		berth_node_usage_at(search->cluster, node, &search->view->view_key, moment);

	if (search->query->question != BERTH_EVER)
		berth_node_usage_withhold(node_usage, node, &search->query->overlay);
	return node_usage;
}

const struct berth_state *berth_state_at(struct berth_search *search, uint32_t node,
					 const struct berth_moment *moment)
{
	return berth_state_of(search->cluster, node_usage_at(search, node, moment));
}

struct berth_node_fit berth_node_fit_at(struct berth_search *search, uint32_t node,
					const struct berth_moment *moment)
{
	const struct berth_shape_key *key = &search->shape->key;
	const struct berth_node_usage *node_usage = node_usage_at(search, node, moment);
	const struct berth_node_class *node_class = node_usage->node_entry->node_class;
	uint64_t cores = node_class->cores;

	/* Most answers are a plain no, which needs no state. */
	for (uint32_t word = 0; word < node_class->words; word++)
		cores -= __builtin_popcountll(node_usage->taken[word]);
	if (cores * node_class->node.threads < key->least_cpus ||
	    key->demand.memory > berth_less(node_class->node.memory, node_usage->memory))
		return (struct berth_node_fit){ 0 };
	return berth_memo_for(search->cluster, search->shape,
			      berth_state_of(search->cluster, node_usage))
		->node_fit;
}

static void add_penalised(struct berth_search *search, const struct berth_candidate_group *group)
{
	const struct berth_query *query = search->query;
	struct berth_candidate_group *groups = search->scratch->groups;
	uint32_t first = search->group_count;

	groups[search->group_count++] = *group;
	for (uint32_t p = 0; p < query->penalty_count; p++) {
		const uint64_t *nodes = query->penalties[p].nodes;
		uint64_t penalised = nodes ? nodes[group->word] : 0;

		for (uint32_t i = first, end = search->group_count; i < end; i++) {
			struct berth_candidate_group *part = &groups[i];

			if (!(part->nodes & penalised))
				continue;
			if (part->nodes & ~penalised) {
				groups[search->group_count] = *part;
				groups[search->group_count++].nodes &= ~penalised;
				part->nodes &= penalised;
			}
			part->weight += query->penalties[p].weight;
		}
	}
}

/* Three reasons to avoid a node in one number, the gravest highest: 1 bit, 16 bits and 1 bit. */
static uint32_t grade_of(const struct berth_node_fit *node_fit)
{
	return (node_fit->idles_gpus << 16 | node_fit->shortfall) << 1 | node_fit->far;
}

/* Fills in all but the group's nodes; false if they are of no use. */
static bool rate_group(struct berth_search *search, const struct berth_state *state,
		       struct berth_candidate_group *group)
{
	const struct berth_shape *shape = search->shape;

	group->state = state;
	group->node_fit.tasks = 0;
	if (state->free_cpus < shape->key.least_cpus)
		return false;

	struct berth_memo *memo = berth_memo_for(search->cluster, shape, state);
	const struct berth_node_fit *node_fit = &memo->node_fit;

	if (!node_fit->tasks)
		return false;
	group->node_fit = *node_fit;
	group->weight = state->weight * BERTH_WEIGHT_UNIT;
	group->grade = berth_has_own_choice(search) ? grade_of(node_fit) : 0;
	group->cost = search->query->question == BERTH_EVER
			      ? 0
			      : berth_memo_cost(search->cluster, shape, memo);
	return true;
}

static void append_group(struct berth_search *search, struct berth_candidate_group *group,
			 uint32_t word, uint64_t nodes)
{
	group->word = word;
	group->nodes = nodes;
	berth_amount_add(&search->gathered, &group->node_fit, __builtin_popcountll(nodes));
	add_penalised(search, group);
}

void berth_candidates_add(struct berth_search *search, const struct berth_state *state,
			  uint32_t word, uint64_t nodes)
{
	struct berth_candidate_group group;

	if (rate_group(search, state, &group))
		append_group(search, &group, word, nodes);
}

static const struct berth_state_group *state_group_at(const struct berth_search *search,
						      uint32_t word, size_t place)
{
	return &search->view->state_groups[place * search->cluster->words + word];
}

/* How many of a word's state groups are worth a look. */
static size_t state_groups_in(const struct berth_search *search, uint32_t word, uint64_t nodes)
{
	return nodes && search->view->most_free[word] >= search->shape->key.least_cpus
		       ? search->view->state_group_counts[word]
		       : 0;
}

static bool may_serve(const struct berth_search *search,
		      const struct berth_state_group *state_group, uint64_t nodes)
{
	return state_group->free_cpus >= search->shape->key.least_cpus &&
	       state_group->nodes & nodes;
}

/* With a sample, each class is passed over once it has given enough. */
static void add_state_groups(struct berth_search *search, const uint64_t *ungathered,
			     struct berth_sample *sample)
{
	struct berth_candidate_group group = { 0 };

	for (uint32_t word = 0; word < search->cluster->words; word++) {
		uint64_t nodes = ungathered[word];
		size_t count = state_groups_in(search, word, nodes);
		uint32_t first = search->group_count;

		if (count && sample && sample->quotas_met)
			nodes &= ~berth_sample_skipped_nodes(search, word);
		for (size_t i = 0; i < count && nodes; i++) {
			const struct berth_state_group *state_group =
				state_group_at(search, word, i);

			if (!may_serve(search, state_group, nodes))
				continue;
			if (state_group->state != group.state)
				rate_group(search, state_group->state, &group);
			if (group.node_fit.tasks)
				append_group(search, &group, word, state_group->nodes & nodes);
		}
		if (sample && first < search->group_count &&
		    berth_sample_count(search, sample, first))
			return;
	}
}

/* Going backwards, the first event met for a node is the one that holds. */
static void add_events(struct berth_search *search, uint64_t *ungathered)
{
	const struct berth_timeline *timeline = &search->shape->timeline;
	struct berth_candidate_group group = { 0 };
	size_t end = timeline->count;

	for (size_t low = 0; low < end;) {
		size_t middle = low + (end - low) / 2;

		if (timeline->events[middle].time <= search->moment.time)
			low = middle + 1;
		else
			end = middle;
	}
	while (end) {
		const struct berth_event *event = &timeline->events[--end];
		uint32_t word = event->word;
		uint64_t nodes = event->bits;

		/* Nodes that different jobs leave often come free alike. */
		while (end && timeline->events[end - 1].state == event->state &&
		       timeline->events[end - 1].word == word)
			nodes |= timeline->events[--end].bits;
		nodes &= ungathered[word];
		if (!nodes)
			continue;
		ungathered[word] &= ~nodes;
		if (event->state != group.state)
			rate_group(search, event->state, &group);
		if (group.node_fit.tasks)
			append_group(search, &group, word, nodes);
	}
}

static void add_overlaid(struct berth_search *search, uint64_t *ungathered)
{
	for (uint32_t word = 0; word < search->cluster->words; word++) {
		uint64_t nodes = ungathered[word] & search->query->overlay.nodes[word];

		ungathered[word] &= ~nodes;
		for (; nodes; nodes &= nodes - 1) {
			uint32_t node = 64 * word + __builtin_ctzll(nodes);

			berth_candidates_add(search, berth_state_at(search, node, &search->moment),
					     word, nodes & -nodes);
		}
	}
}

static void gather(struct berth_search *search, const uint64_t *skip, struct berth_sample *sample)
{
	uint64_t *ungathered = search->scratch->ungathered;

	search->group_count = 0;
	search->gathered = (struct berth_amount){ 0 };
	for (uint32_t word = 0; word < search->cluster->words; word++)
		ungathered[word] = search->scratch->candidates[word] & ~(skip ? skip[word] : 0);
	if (search->query->question != BERTH_EVER) {
		berth_bar_blocks(search, ungathered);
		if (search->query->overlay.nodes)
			add_overlaid(search, ungathered);
	}
	if (search->moment.time != BERTH_AT_ONCE &&
	    berth_timeline_reach(search, search->moment.time))
		add_events(search, ungathered);
	add_state_groups(search, ungathered, sample);
}

void berth_candidates_gather(struct berth_search *search, const uint64_t *skip)
{
	gather(search, skip, NULL);
}

bool berth_candidates_sample(struct berth_search *search)
{
	struct berth_sample sample = { 0 };

	gather(search, NULL, berth_sample_begin(search) ? &sample : NULL);
	return sample.partial;
}

struct berth_amount berth_candidates_estimate(struct berth_search *search,
					      const uint64_t *candidates)
{
	const struct berth_state *state = NULL;
	struct berth_amount sum = { 0 };
	struct berth_node_fit node_fit = { 0 };

	for (uint32_t word = 0; word < search->cluster->words; word++) {
		uint64_t nodes = candidates[word];
		size_t count = state_groups_in(search, word, nodes);

		for (size_t i = 0; i < count; i++) {
			const struct berth_state_group *state_group =
				state_group_at(search, word, i);

			if (!may_serve(search, state_group, nodes))
				continue;
			if (state_group->state != state)
				node_fit = berth_memo_for(search->cluster, search->shape,
							  state_group->state)
						   ->node_fit;
			state = state_group->state;
			berth_amount_add(&sum, &node_fit,
					 __builtin_popcountll(state_group->nodes & nodes));
			if (berth_covers(&sum, &search->job_totals.least))
				return sum;
		}
	}
	return sum;
}

static int by_place(const void *left, const void *right)
{
	const struct berth_candidate_group *a = left;
	const struct berth_candidate_group *b = right;

	if (a->word != b->word)
		return a->word < b->word ? -1 : 1;
	return (a->nodes > b->nodes) - (a->nodes < b->nodes);
}

void berth_candidates_sort(struct berth_search *search)
{
	qsort(search->scratch->groups, search->group_count, sizeof(struct berth_candidate_group),
	      by_place);
}
