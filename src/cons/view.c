/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps every node's state under each rule in use. A change only marks nodes as stale. */
#include "index.h"

/* The present and the empty cluster are always wanted. */
#define PERMANENT_VIEWS 2

static void reset(struct berth_cluster *cluster, struct berth_view *view)
{
	view->serial = ++cluster->clock;
	view->any_stale = true;
	berth_bits_copy(view->stale, cluster->present, cluster->node_count);
	memset(view->flock_counts, 0, cluster->words);
	memset(view->most_free, 0, cluster->words * sizeof(uint32_t));
	memset(view->states, 0, cluster->node_count * sizeof(struct berth_state *));
}

static void release(struct berth_view *view)
{
	free(view->stale);
	free(view->flock_counts);
	free(view->most_free);
	free(view->flocks);
	free(view->states);
	free(view->futures);
}

static bool allocate(const struct berth_cluster *cluster, struct berth_view *view)
{
	size_t words = cluster->words + 1;

	view->stale = calloc(words, sizeof(uint64_t));
	view->flock_counts = malloc(words);
	view->most_free = malloc(words * sizeof(uint32_t));
	view->flocks = malloc(64 * words * sizeof(*view->flocks));
	view->states = malloc(64 * words * sizeof(struct berth_state *));
	view->futures = malloc(64 * words * sizeof(struct berth_state **));
	if (view->stale && view->flock_counts && view->most_free && view->flocks && view->states &&
	    view->futures)
		return true;
	release(view);
	return false;
}

static void regroup(const struct berth_cluster *cluster, struct berth_view *view, uint32_t node,
		    const struct berth_state *state)
{
	struct berth_flock *flocks = view->flocks + node / 64;
	size_t stride = cluster->words;
	uint64_t bit = UINT64_C(1) << node % 64;
	size_t count = view->flock_counts[node / 64];
	uint32_t most_free = state->free_cpus;
	bool homeless = state->free_cpus;

	for (size_t i = count; i--;) {
		struct berth_flock *flock = &flocks[i * stride];

		flock->nodes &= ~bit;
		if (flock->state == state) {
			flock->nodes |= bit;
			homeless = false;
		} else if (!flock->nodes) {
			*flock = flocks[--count * stride];
			continue;
		}
		most_free = berth_max(most_free, flock->free_cpus);
	}
	if (homeless)
		flocks[count++ * stride] = (struct berth_flock){ state, bit, state->free_cpus };
	view->most_free[node / 64] = most_free;
	view->flock_counts[node / 64] = (uint8_t)count;
	view->states[node] = state;
}

/* As the nodes of a wide job mostly are: then they have the same past and future in any view. */
static bool alike(const struct berth_host *a, const struct berth_host *b)
{
	return a->count == b->count && a->count <= 1 && a->kind == b->kind &&
	       a->weight == b->weight &&
	       (!a->count || !memcmp(a->holdings, b->holdings, a->kind->holding_size));
}

static void refresh(struct berth_cluster *cluster, struct berth_view *view)
{
	const struct berth_host *previous = NULL;
	const struct berth_state *state = NULL;

	BERTH_FOR_EACH_BIT(node, view->stale, cluster->node_count) {
		if (!previous || !alike(previous, &cluster->hosts[node]))
			state = berth_state_of(
				cluster, berth_load_at(cluster, node, &view->rule, &BERTH_PRESENT));
		previous = &cluster->hosts[node];
		berth_bits_clear(view->stale, node);
		view->futures[node] = NULL;
		if (state != view->states[node])
			regroup(cluster, view, node, state);
	}
	view->any_stale = false;
}

static struct berth_view *recycle(struct berth_cluster *cluster, const struct berth_rule *rule)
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
	view->rule = *rule;
	reset(cluster, view);
	return view;
}

struct berth_view *berth_view_find(struct berth_cluster *cluster, const struct berth_rule *rule)
{
	for (uint32_t i = 0; i < cluster->view_count; i++)
		if (!memcmp(&cluster->views[i].rule, rule, sizeof(*rule)))
			return &cluster->views[i];
	return NULL;
}

struct berth_view *berth_view_for(struct berth_cluster *cluster, const struct berth_rule *rule)
{
	struct berth_view *view = berth_view_find(cluster, rule);

	if (!view)
		view = recycle(cluster, rule);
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

	const struct berth_host *host = &cluster->hosts[node];

	if (alike(host, &cluster->hosts[view->last_foreseen]) && view->futures[view->last_foreseen])
		return view->futures[node] = view->futures[view->last_foreseen];
	view->last_foreseen = node;

	const struct berth_state **futures =
		berth_states_allocate(cluster, (host->count + 1) * sizeof(uint64_t));

	if (!futures)
		return NULL;

	/* Going back in time only ever adds holdings. */
	struct berth_load *load = berth_load_begin(cluster, node, &view->rule);

	for (uint32_t ended = host->count; ended; ended--) {
		futures[ended] = berth_state_of(cluster, load);
		berth_load_add(load, berth_holding_at(host, ended - 1), &BERTH_PRESENT);
	}
	futures[0] = view->states[node];
	view->futures[node] = futures;
	return futures;
}

void berth_views_touch(struct berth_cluster *cluster, const struct berth_tenant *tenant,
		       bool evicting_only)
{
	cluster->version++;
	for (uint32_t i = 0; i < cluster->view_count; i++) {
		struct berth_view *view = &cluster->views[i];

		if (view->rule.layer == BERTH_LAYER_EMPTY || (evicting_only && !view->rule.evicts))
			continue;
		view->any_stale = true;
		for (uint32_t n = 0; n < tenant->node_count; n++)
			berth_bits_set(view->stale, tenant->nodes[n]);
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
