/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the first moment at which a job fits. */
#include "cons/plan/lookahead.h"

#include "cons/fit/node_fit.h"
#include "cons/fit/shape.h"
#include "cons/fit/work.h"
#include "cons/index/cluster_data.h"
#include "cons/index/node_entry.h"
#include "cons/index/state.h"
#include "cons/index/view.h"
#include "cons/select/block_wait.h"
#include "cons/select/candidates.h"
#include "cons/select/choose.h"
#include "cons/select/context.h"
#include "cons/select/scratch.h"
#include "cons/select/timeline.h"
#include "core/arithmetic.h"

#include <berth/bitstring.h>
#include <berth/decide.h>

/* How many of the jobs end by `time`. The end queue must be sorted. */
static uint32_t ended_by(const struct berth_cluster *cluster, int64_t time)
{
	uint32_t low = 0;

	for (uint32_t high = cluster->jobs.end_count; low < high;) {
		uint32_t middle = low + (high - low) / 2;

		if (cluster->jobs.end_queue[middle].end <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void *berth_last_to_end(const struct berth_cluster *cluster, int64_t time)
{
	uint32_t ended = ended_by(cluster, time);

	return ended ? cluster->jobs.end_queue[ended - 1].job_entry->job.key : NULL;
}

static bool fits_after(struct berth_search *search, uint32_t ended)
{
	search->moment.time = search->cluster->jobs.end_queue[ended - 1].end;
	return berth_gather_and_choose(search);
}

/* The time by which each required node can take a part of the job; false if one never has. */
static bool wait_for_required(struct berth_search *search, int64_t *time)
{
	struct berth_cluster *cluster = search->cluster;

	BERTH_FOR_EACH_BIT(node, search->request->required, cluster->node_count) {
		const struct berth_node_entry *node_entry = &cluster->nodes[node];
		const struct berth_state *const *futures =
			node_entry->node_class ? berth_view_futures(cluster, search->view, node)
					       : NULL;
		uint32_t ended = 0;

		if (!futures)
			continue;
		while (!berth_memo_for(cluster, search->shape, futures[ended])->node_fit.tasks)
			if (ended++ == node_entry->count)
				return false;
		if (ended && berth_node_alloc_at(node_entry, ended - 1)->end > *time)
			*time = berth_node_alloc_at(node_entry, ended - 1)->end;
	}
	return true;
}

/* Whether the candidates' node fits add up to the job by `until`, and when they first do. */
static bool has_enough_by(struct berth_search *search, const uint64_t *candidates, int64_t until,
			  int64_t *time)
{
	return berth_timeline_enough(search, candidates,
				     berth_candidates_estimate(search, candidates), until, time);
}

static void keep_search(const struct berth_search *search)
{
	struct berth_scratch *scratch = search->scratch;

	scratch->looked_ahead.search = *search;
	scratch->looked_ahead.search.query = NULL;
	scratch->looked_ahead.search.request = NULL;
	scratch->looked_ahead.version = search->cluster->version;
	scratch->looked_ahead.view_serial = search->view->serial;
	scratch->looked_ahead.shape_serial = search->shape->serial;
}

bool berth_still_no_room(struct berth_cluster *cluster, const uint64_t *candidates, int64_t time)
{
	struct berth_scratch *scratch = cluster->scratch;
	struct berth_search *search = &scratch->looked_ahead.search;
	const struct berth_shape *shape = cluster->shapes->last;
	int64_t enough;

	if (!shape || shape->serial != scratch->looked_ahead.shape_serial ||
	    cluster->version != scratch->looked_ahead.version ||
	    search->view->serial != scratch->looked_ahead.view_serial)
		return false;
	cluster->fit->memo_effort = 0;
	return !has_enough_by(search, berth_nodes_or_all(cluster, candidates), time, &enough) &&
	       !cluster->short_of_memory;
}

/*
 * The moment at which node fits first add up is mostly the answer. Where it is not
 * (the network, a cap on nodes, a reservation), later ends are tried in growing
 * steps and the last gap is halved, since a job that fits goes on fitting.
 */
bool berth_look_ahead(struct berth_search *search)
{
	const struct berth_query *query = search->query;
	int64_t until = query->until > query->from ? query->until : query->from;
	int64_t time;

	keep_search(search);
	if (until == BERTH_AT_ONCE)
		return berth_gather_and_choose(search);
	if (!has_enough_by(search, search->scratch->candidates, until, &time) ||
	    (search->request->required && !wait_for_required(search, &time)) || time > until)
		return false;
	search->moment.time = time > query->from ? time : query->from;
	if (berth_gather_and_choose(search))
		return true;

	uint32_t failed = ended_by(search->cluster, search->moment.time);
	uint32_t last = ended_by(search->cluster, until);
	uint32_t enough;

	if (search->no_route && failed < last) {
		time = berth_wait_for_blocks(search, until);
		if (time > search->moment.time)
			failed = berth_min(ended_by(search->cluster, time - 1), last);
	}
	for (uint32_t step = 1;; step *= 2) {
		if (failed >= last)
			return false;
		enough = berth_min((uint64_t)failed + step, last);
		if (fits_after(search, enough))
			break;
		failed = enough;
	}

	bool distributed = true;

	while (enough - failed > 1) {
		uint32_t middle = failed + (enough - failed) / 2;

		distributed = fits_after(search, middle);
		if (distributed)
			enough = middle;
		else
			failed = middle;
	}
	return distributed || fits_after(search, enough);
}
