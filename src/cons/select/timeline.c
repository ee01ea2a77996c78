/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lists the moments at which nodes can give a shape more, as running jobs end. */
#include "cons/select/timeline.h"

#include "cons/fit/job_totals.h"
#include "cons/fit/node_fit.h"
#include "cons/fit/shape.h"
#include "cons/index/cluster_data.h"
#include "cons/index/end_queue.h"
#include "cons/index/job_table.h"
#include "cons/index/node_entry.h"
#include "cons/index/state.h"
#include "cons/index/view.h"
#include "cons/select/context.h"
#include "cons/select/scratch.h"
#include "core/array.h"
#include "core/arithmetic.h"

#include <berth/decide.h>

#include <stdlib.h>

#define FIRST_CAPACITY 256

/* All timelines together may hold this many times what one could need. */
#define TIMELINE_BUDGET 16

static void drop_other_timelines(struct berth_shape_table *shapes,
				 const struct berth_timeline *kept)
{
	for (size_t i = 0; i < BERTH_SHAPES; i++) {
		struct berth_shape *shape = shapes->table[i].shape;

		if (shape && &shape->timeline != kept) {
			free(shape->timeline.events);
			shape->timeline = (struct berth_timeline){ 0 };
		}
	}
	shapes->event_capacity = kept->capacity;
}

static bool grow_events(struct berth_cluster *cluster, struct berth_timeline *timeline, size_t more)
{
	if (timeline->count + more <= timeline->capacity)
		return true;

	size_t capacity = berth_max(timeline->count + more, FIRST_CAPACITY);
	struct berth_event *events =
		berth_array_grow(timeline->events, timeline->capacity, capacity, sizeof(*events));

	if (!events) {
		cluster->short_of_memory = true;
		return false;
	}
	cluster->shapes->event_capacity += capacity - timeline->capacity;
	timeline->events = events;
	timeline->capacity = capacity;
	if (cluster->shapes->event_capacity >
	    TIMELINE_BUDGET * cluster->jobs.allocs + (size_t)BERTH_SHAPES * FIRST_CAPACITY)
		drop_other_timelines(cluster->shapes, timeline);
	return true;
}

static struct berth_event growth(struct berth_search *search, const struct berth_state *before,
				 const struct berth_state *after)
{
	struct berth_amount gain = { 0 };

	berth_amount_add(&gain, &berth_memo_for(search->cluster, search->shape, after)->node_fit,
			 1);
	berth_amount_add(&gain, &berth_memo_for(search->cluster, search->shape, before)->node_fit,
			 -1);
	return (struct berth_event){
		.state = after,
		.nodes = (int32_t)gain.nodes,
		.tasks = (int32_t)gain.tasks,
		.gres_totals = { (int32_t)gain.gres_totals[0], (int32_t)gain.gres_totals[1] },
	};
}

/* Adds the events of the next job to end. */
static bool extend(struct berth_search *search, struct berth_timeline *timeline)
{
	struct berth_cluster *cluster = search->cluster;
	const struct berth_job_entry *job_entry =
		cluster->jobs.end_queue[timeline->end_count].job_entry;
	const struct berth_state *before = NULL;
	struct berth_event event = { 0 };
	struct berth_event *last = NULL; /* the job's latest, if its growth is that of `event` */

	if (!grow_events(cluster, timeline, job_entry->node_count))
		return false;
	for (uint32_t i = 0; i < job_entry->node_count; i++) {
		uint32_t node = job_entry->nodes[i];
		const struct berth_node_entry *node_entry = &cluster->nodes[node];
		uint32_t first = 0;

		while (berth_node_alloc_at(node_entry, first)->end < job_entry->job.end)
			first++;
		/* Jobs that leave a node together make one event, with the first of them. */
		if (berth_node_alloc_at(node_entry, first)->job_entry != job_entry)
			continue;

		uint32_t end = first + 1;
		const struct berth_state *const *futures =
			berth_view_futures(cluster, search->view, node);

		if (!futures)
			return false;
		while (end < node_entry->count &&
		       berth_node_alloc_at(node_entry, end)->end == job_entry->job.end)
			end++;
		if (futures[end]->free_cpus < search->shape->key.least_cpus)
			continue;
		if (futures[first] != before || futures[end] != event.state) {
			before = futures[first];
			event = growth(search, before, futures[end]);
			last = NULL;
		}
		if (!(event.nodes | event.tasks | event.gres_totals[0] | event.gres_totals[1]) &&
		    !search->shape->key.gres_count)
			continue;
		if (!last || last->word != node / 64) {
			last = &timeline->events[timeline->count++];
			*last = event;
			last->time = job_entry->job.end;
			last->word = node / 64;
		}
		last->bits |= UINT64_C(1) << node % 64;
	}
	timeline->end_count++;
	return true;
}

static struct berth_timeline *current(struct berth_search *search)
{
	struct berth_timeline *timeline = &search->shape->timeline;

	if (timeline->version != search->cluster->version ||
	    timeline->view != search->view->serial) {
		berth_end_queue_sort(search->cluster);
		timeline->version = search->cluster->version;
		timeline->view = search->view->serial;
		timeline->end_count = 0;
		timeline->count = 0;
	}
	return timeline;
}

static bool more_by(const struct berth_search *search, const struct berth_timeline *timeline,
		    int64_t time)
{
	const struct berth_job_table *jobs = &search->cluster->jobs;

	return timeline->end_count < jobs->end_count &&
	       jobs->end_queue[timeline->end_count].end <= time;
}

bool berth_timeline_reach(struct berth_search *search, int64_t time)
{
	struct berth_timeline *timeline = current(search);

	while (more_by(search, timeline, time))
		if (!extend(search, timeline))
			return false;
	return true;
}

static const struct berth_event *event_at(struct berth_search *search,
					  struct berth_timeline *timeline, size_t place,
					  int64_t until)
{
	while (place >= timeline->count)
		if (!more_by(search, timeline, until) || !extend(search, timeline))
			return NULL;
	return timeline->events[place].time <= until ? &timeline->events[place] : NULL;
}

const struct berth_event *berth_timeline_event(struct berth_search *search, size_t place,
					       int64_t until)
{
	return event_at(search, current(search), place, until);
}

bool berth_timeline_enough(struct berth_search *search, const uint64_t *candidates,
			   struct berth_amount sum, int64_t until, int64_t *time)
{
	struct berth_timeline *timeline = current(search);
	const struct berth_amount *least = &search->job_totals.least;
	const struct berth_event *event;

	*time = BERTH_AT_ONCE;
	if (berth_covers(&sum, least))
		return true;
	/* Backfill reads the same events again and again, so those that are known cost no call. */
	for (size_t place = 0; (event = event_at(search, timeline, place, until));
	     place = event - timeline->events) {
		const struct berth_event *known = timeline->events + timeline->count;

		for (; event < known && event->time <= until; event++) {
			uint64_t bits = event->bits & candidates[event->word];

			if (!bits)
				continue;
			berth_event_add(&sum, event, bits);
			if (berth_covers(&sum, least)) {
				*time = event->time;
				return true;
			}
		}
	}
	return false;
}
