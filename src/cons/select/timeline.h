/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The moments at which nodes can give a shape more, as running jobs end. */
#ifndef BERTH_CONS_SELECT_TIMELINE_H
#define BERTH_CONS_SELECT_TIMELINE_H

#include "cons/fit/job_totals.h"
#include "cons/index/state.h"
#include "cons/select/context.h"

/* A node can give more from some time on. */
struct berth_event {
	int64_t time;
	const struct berth_state *state;
	uint32_t node;
	int32_t nodes, tasks, gres_totals[BERTH_TOTALS]; /* the growth */
};

/* Works out the events of the search's shape up to `time`. False if memory is short. */
bool berth_timeline_reach(struct berth_search *search, int64_t time);

/*
 * Finds the first time, up to `until`, at which the candidates add up to the job's totals. `sum`
 * is what they give at present. False if there is none, or memory is short.
 */
bool berth_timeline_enough(struct berth_search *search, const uint64_t *candidates,
			   struct berth_amount sum, int64_t until, int64_t *time);

#endif
