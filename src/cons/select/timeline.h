/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The moments at which nodes can give a shape more, as running jobs end. */
#ifndef BERTH_CONS_SELECT_TIMELINE_H
#define BERTH_CONS_SELECT_TIMELINE_H

#include "cons/fit/job_totals.h"
#include "cons/index/state.h"
#include "cons/select/context.h"

/* Nodes in one word of a set, which can each give the same amount more from some time on. */
struct berth_event {
	int64_t time;
	const struct berth_state *state;
	uint64_t bits;
	uint32_t word;
	int32_t nodes, tasks, gres_totals[BERTH_TOTALS]; /* the growth of each */
};

/* Adds the growth of some of an event's nodes to a sum. */
static inline void berth_event_add(struct berth_amount *sum, const struct berth_event *event,
				   uint64_t bits)
{
	int64_t count = bits & (bits - 1) ? __builtin_popcountll(bits) : bits != 0;

	sum->nodes += count * event->nodes;
	sum->tasks += count * event->tasks;
	for (int i = 0; i < BERTH_TOTALS; i++)
		sum->gres_totals[i] += count * event->gres_totals[i];
}

/* The event at a place in order of time, until the next call. NULL past `until`, or if memory is
 * short. */
const struct berth_event *berth_timeline_event(struct berth_search *search, size_t place,
					       int64_t until);

/* Works out the events of the search's shape up to `time`. False if memory is short. */
bool berth_timeline_reach(struct berth_search *search, int64_t time);

/*
 * Finds the first time, up to `until`, at which the candidates add up to the job's totals. `sum`
 * is what they give at present. False if there is none, or memory is short.
 */
bool berth_timeline_enough(struct berth_search *search, const uint64_t *candidates,
			   struct berth_amount sum, int64_t until, int64_t *time);

#endif
