/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps every node's state under each view key in use. A change only marks nodes as stale. */
#include "cons/index/view.h"

#include "cons/index/cluster_data.h"
#include "cons/index/job_table.h"
#include "cons/index/node_entry.h"
#include "cons/index/node_usage.h"
#include "cons/index/state.h"
#include "cons/index/view_key.h"
#include "core/arithmetic.h"

#include <berth/bitstring.h>
#include <berth/cluster.h>

#include <stdlib.h>
#include <string.h>

/* The present and the empty cluster are always wanted. */
#define PERMANENT_VIEWS 2

static void reset(struct berth_cluster *cluster, struct berth_view *view)
{
	view->serial = ++cluster->clock;
	view->any_stale = true;
	berth_bits_copy(view->stale, cluster->present, cluster->node_count);
	memset(view->state_group_counts, 0, cluster->words);
	memset(view->most_free, 0, cluster->words * sizeof(uint32_t));
	memset(view->states, 0, cluster->node_count * sizeof(struct berth_state *));
}

static void release(struct berth_view *view)
{
	free(view->stale);
	free(view->state_group_counts);
	free(view->most_free);
	free(view->state_groups);
	free(view->states);
	free(view->futures);
}

static bool allocate(const struct berth_cluster *cluster, struct berth_view *view)
{
	size_t words = cluster->words + 1;

	view->stale = calloc(words, sizeof(uint64_t));
	view->state_group_counts = malloc(words);
	view->most_free = malloc(words * sizeof(uint32_t));
	view->state_groups = malloc(64 * words * sizeof(*view->state_groups));
	view->states = malloc(64 * words * sizeof(struct berth_state *));
	view->futures = malloc(64 * words * sizeof(struct berth_state **));
	if (view->stale && view->state_group_counts && view->most_free && view->state_groups &&
	    view->states && view->futures)
		return true;
	release(view);
	return false;
}

static void regroup(const struct berth_cluster *cluster, struct berth_view *view, uint32_t node,
		    const struct berth_state *state)
{
	struct berth_state_group *state_groups = view->state_groups + node / 64;
	size_t stride = cluster->words;
	uint64_t bit = UINT64_C(1) << node % 64;
	size_t count = view->state_group_counts[node / 64];
	uint32_t most_free = state->free_cpus;
	bool ungrouped = state->free_cpus;

	for (size_t i = count; i--;) {
		struct berth_state_group *state_group = &state_groups[i * stride];

		state_group->nodes &= ~bit;
		if (state_group->state == state) {
			state_group->nodes |= bit;
			ungrouped = false;
		} else if (!state_group->nodes) {
			*state_group = state_groups[--count * stride];
			continue;
		}
		most_free = berth_max(most_free, state_group->free_cpus);
	}
	if (ungrouped)
		state_groups[count++ * stride] =
			(struct berth_state_group){ state, bit, state->free_cpus };
	view->most_free[node / 64] = most_free;
	view->state_group_counts[node / 64] = (uint8_t)count;
	view->states[node] = state;
}

/* As the nodes of a wide job mostly are: then they have the same past and future in any view. */
static bool alike(const struct berth_node_entry *a, const struct berth_node_entry *b)
{
	return a->count == b->count && a->count <= 1 && a->node_class == b->node_class &&
	       a->weight == b->weight &&
	       (!a->count || !memcmp(a->allocs, b->allocs, a->node_class->alloc_size));
}

static void refresh(struct berth_cluster *cluster, struct berth_view *view)
{
	const struct berth_node_entry *previous = NULL;
	const struct berth_state *state = NULL;

	BERTH_FOR_EACH_BIT(node, view->stale, cluster->node_count) {
		size_t ahead = node + BERTH_AHEAD;

		if (ahead < cluster->node_count && berth_bits_test(view->stale, ahead))
			berth_node_entry_prefetch(&cluster->nodes[ahead]);
		if (!previous || !alike(previous, &cluster->nodes[node]))
			state = berth_state_of(cluster,
					       berth_node_usage_at(cluster, node, &view->view_key,
								   &BERTH_PRESENT));
		previous = &cluster->nodes[node];
		berth_bits_clear(view->stale, node);
		view->futures[node] = NULL;
		if (state != view->states[node])
			regroup(cluster, view, node, state);
	}
	view->any_stale = false;
}

static struct berth_view *recycle(struct berth_cluster *cluster,
				  const struct berth_view_key *view_key)
{
	struct berth_view *view = &cluster->views[PERMANENT_VIEWS];

	if (cluster->view_count < BERTH_VIEWS) {
		view = &cluster->views[cluster->view_count];
		if (!allocate(cluster, view)) {
			cluster->short_of_memory = true;
			return NULL;
		}
		cluster->view_count++;
	} else {
		for (uint32_t i = PERMANENT_VIEWS; i < BERTH_VIEWS; i++)
			if (cluster->views[i].last_used < view->last_used)
				view = &cluster->views[i];
	}
	view->view_key = *view_key;
	reset(cluster, view);
	return view;
}

struct berth_view *berth_view_find(struct berth_cluster *cluster,
				   const struct berth_view_key *view_key)
{
	for (uint32_t i = 0; i < cluster->view_count; i++)
		if (!memcmp(&cluster->views[i].view_key, view_key, sizeof(*view_key)))
			return &cluster->views[i];
	return NULL;
}

struct berth_view *berth_view_for(struct berth_cluster *cluster,
				  const struct berth_view_key *view_key)
{
	struct berth_view *view = berth_view_find(cluster, view_key);

	if (!view)
		view = recycle(cluster, view_key);
	if (!view)
		return NULL;
	view->last_used = ++cluster->clock;
	if (view->any_stale)
		refresh(cluster, view);
	return view;
}

const struct berth_state *const *berth_view_futures(struct berth_cluster *cluster,
						    struct berth_view *view, uint32_t node)
{
	if (view->futures[node])
		return view->futures[node];

	const struct berth_node_entry *node_entry = &cluster->nodes[node];

	if (alike(node_entry, &cluster->nodes[view->last_futures_node]) &&
	    view->futures[view->last_futures_node])
		return view->futures[node] = view->futures[view->last_futures_node];
	view->last_futures_node = node;

	const struct berth_state **futures =
		berth_states_allocate(cluster, (node_entry->count + 1) * sizeof(uint64_t));

	if (!futures)
		return NULL;

	/* Going back in time only ever adds node allocations. */
	struct berth_node_usage *node_usage =
		berth_node_usage_begin(cluster, node, &view->view_key);

	for (uint32_t ended = node_entry->count; ended; ended--) {
		futures[ended] = berth_state_of(cluster, node_usage);
		berth_node_usage_add(node_usage, berth_node_alloc_at(node_entry, ended - 1),
				     &BERTH_PRESENT);
	}
	futures[0] = view->states[node];
	view->futures[node] = futures;
	return futures;
}

void berth_views_touch(struct berth_cluster *cluster, const struct berth_job_entry *job_entry,
		       bool evicting_only)
{
	cluster->version++;
	for (uint32_t i = 0; i < cluster->view_count; i++) {
		struct berth_view *view = &cluster->views[i];

		if (view->view_key.layer == BERTH_LAYER_EMPTY ||
		    (evicting_only && !view->view_key.evicts))
			continue;
		view->any_stale = true;
		for (uint32_t n = 0; n < job_entry->node_count; n++)
			berth_bits_set(view->stale, job_entry->nodes[n]);
	}
}

void berth_views_reset(struct berth_cluster *cluster)
{
	cluster->version++;
	for (uint32_t i = 0; i < cluster->view_count; i++)
		reset(cluster, &cluster->views[i]);
}

void berth_views_free(struct berth_cluster *cluster)
{
	for (uint32_t i = 0; i < cluster->view_count; i++)
		release(&cluster->views[i]);
}
