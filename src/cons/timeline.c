/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lists the moments at which nodes' offers to a shape grow, as running jobs end. */
#include "search.h"

#define FIRST_ROOM 256

/* All timelines together may hold this many times what one could need. */
#define TIMELINE_BUDGET 16

static void drop_other_timelines(struct berth_shapes *shapes, const struct berth_timeline *kept)
{
	for (size_t i = 0; i < BERTH_SHAPES; i++) {
		struct berth_shape *shape = shapes->table[i].shape;

		if (shape && &shape->timeline != kept) {
			free(shape->timeline.events);
			shape->timeline = (struct berth_timeline){ 0 };
		}
	}
	shapes->event_room = kept->room;
}

static bool make_room(struct berth_cluster *cluster, struct berth_timeline *timeline, size_t more)
{
	if (timeline->count + more <= timeline->room)
		return true;

	size_t room = berth_max(2 * (timeline->count + more), FIRST_ROOM);
	struct berth_event *events = realloc(timeline->events, room * sizeof(*events));

	if (!events) {
		cluster->short_of_memory = true;
		return false;
	}
	cluster->shapes->event_room += room - timeline->room;
	timeline->events = events;
	timeline->room = room;
	if (cluster->shapes->event_room >
	    TIMELINE_BUDGET * cluster->tenants.holdings + (size_t)BERTH_SHAPES * FIRST_ROOM)
		drop_other_timelines(cluster->shapes, timeline);
	return true;
}

static struct berth_event growth(struct berth_search *search, const struct berth_state *before,
				 const struct berth_state *after)
{
	struct berth_amount gain = { 0 };

	berth_amount_add(&gain, &berth_memo_for(search->cluster, search->shape, after)->offer, 1);
	berth_amount_add(&gain, &berth_memo_for(search->cluster, search->shape, before)->offer, -1);
	return (struct berth_event){
		.state = after,
		.nodes = (int32_t)gain.nodes,
		.tasks = (int32_t)gain.tasks,
		.totals = { (int32_t)gain.totals[0], (int32_t)gain.totals[1] },
	};
}

/* Adds the events of the next job to end. */
static bool extend(struct berth_search *search, struct berth_timeline *timeline)
{
	struct berth_cluster *cluster = search->cluster;
	const struct berth_tenant *tenant = cluster->tenants.calendar[timeline->entries].tenant;
	const struct berth_state *before = NULL;
	struct berth_event event = { 0 };

	if (!make_room(cluster, timeline, tenant->node_count))
		return false;
	for (uint32_t i = 0; i < tenant->node_count; i++) {
		uint32_t node = tenant->nodes[i];
		const struct berth_host *host = &cluster->hosts[node];
		uint32_t first = 0;

		while (berth_holding_at(host, first)->end < tenant->job.end)
			first++;
		/* Of the jobs that leave a node together, one speaks for all. */
		if (berth_holding_at(host, first)->tenant != tenant)
			continue;

		uint32_t end = first + 1;
		const struct berth_state *const *futures =
			berth_view_futures(cluster, search->view, node);

		if (!futures)
			return false;
		while (end < host->count && berth_holding_at(host, end)->end == tenant->job.end)
			end++;
		if (futures[end]->free_cpus < search->shape->outline.least_cpus)
			continue;
		if (futures[first] != before || futures[end] != event.state) {
			before = futures[first];
			event = growth(search, before, futures[end]);
		}
		if (!(event.nodes | event.tasks | event.totals[0] | event.totals[1]) &&
		    !search->shape->outline.want_count)
			continue;
		event.time = tenant->job.end;
		event.node = node;
		timeline->events[timeline->count++] = event;
	}
	timeline->entries++;
	return true;
}

static struct berth_timeline *current(struct berth_search *search)
{
	struct berth_timeline *timeline = &search->shape->timeline;

	if (timeline->version != search->cluster->version ||
	    timeline->view != search->view->serial) {
		berth_calendar_sort(search->cluster);
		timeline->version = search->cluster->version;
		timeline->view = search->view->serial;
		timeline->entries = 0;
		timeline->count = 0;
	}
	return timeline;
}

static bool more_by(const struct berth_search *search, const struct berth_timeline *timeline,
		    int64_t time)
{
	const struct berth_tenants *tenants = &search->cluster->tenants;

	return timeline->entries < tenants->entries &&
	       tenants->calendar[timeline->entries].end <= time;
}

bool berth_timeline_reach(struct berth_search *search, int64_t time)
{
	struct berth_timeline *timeline = current(search);

	while (more_by(search, timeline, time))
		if (!extend(search, timeline))
			return false;
	return true;
}

bool berth_timeline_enough(struct berth_search *search, int64_t until, int64_t *time)
{
	struct berth_timeline *timeline = current(search);
	const uint64_t *candidates = search->scratch->candidates;
	struct berth_amount sum = berth_pool_estimate(search);

	*time = BERTH_AT_ONCE;
	if (berth_covers(&sum, &search->need.least))
		return true;
	for (size_t i = 0;; i++) {
		while (i == timeline->count)
			if (!more_by(search, timeline, until) || !extend(search, timeline))
				return false;

		const struct berth_event *event = &timeline->events[i];

		if (event->time > until)
			return false;
		if (!berth_bits_test(candidates, event->node))
			continue;
		sum.nodes += event->nodes;
		sum.tasks += event->tasks;
		sum.totals[0] += event->totals[0];
		sum.totals[1] += event->totals[1];
		*time = event->time;
		if (berth_covers(&sum, &search->need.least))
			return true;
	}
}
