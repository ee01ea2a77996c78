/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One call of select_p_job_test(), in terms that are the same on every release. */
#ifndef BERTH_SLURM_CALL_H
#define BERTH_SLURM_CALL_H

#include "slurm/compat/arguments.h"
#include "slurm/compat/denied_cores.h"
#include "slurm/sync/request.h"

#include <berth/decide.h>

struct job_test {
	job_record_t *job;
	bitstr_t *nodes; /* the candidates; on success, those chosen */
	uint32_t min_nodes, max_nodes, wanted_nodes;
	uint16_t mode;	    /* SELECT_MODE_* */
	list_t *preemptees; /* jobs that it may preempt; or NULL */
	list_t **victims;   /* gets those that it must; or NULL */
	struct denied_cores denied_cores;
	list_t *forbidden_gres; /* in reservations of others */
	list_t *granted_gres;	/* in its own */
	time_t from, until;	/* when it may start; 0 for no bound */
	time_t now;		/* job_test() sets it */
};

/* Backfill asks about each job dozens of times, and asks again before it starts one. */
static inline bool only_plans(const struct job_test *test)
{
	return test->mode == SELECT_MODE_WILL_RUN && test->job->bit_flags & BACKFILL_TEST;
}

/* When a job may start, as struct berth_query has it. */
struct window {
	int64_t from, until;
};

/* Of a call that asks when. */
static inline struct window window_of(const struct job_test *test, time_t now)
{
	int64_t until = test->until ? test->until : INT64_MAX;

	return (struct window){
		.from = test->from > now ? test->from : BERTH_AT_ONCE,
		.until = test->job->bit_flags & TEST_NOW_ONLY ? BERTH_AT_ONCE : until,
	};
}

/* What read_request() needs of the call. */
static inline struct request_source request_source_of(const struct job_test *test)
{
	return (struct request_source){
		.job = test->job,
		.min_nodes = test->min_nodes,
		.max_nodes = test->max_nodes,
		.wanted_nodes = test->wanted_nodes,
		.now = test->now,
	};
}

/* The call, in a function that has JOB_TEST_PARAMETERS. */
#define JOB_TEST_OF_PARAMETERS                           \
	((struct job_test){                              \
		.job = job,                              \
		.nodes = nodes,                          \
		.min_nodes = min_nodes,                  \
		.max_nodes = max_nodes,                  \
		.wanted_nodes = wanted_nodes,            \
		.mode = mode,                            \
		.preemptees = preemptees,                \
		.victims = victims,                      \
		.denied_cores = DENIED_CORES(reserved),  \
		.forbidden_gres = DENIED_GRES(reserved), \
		.granted_gres = GRANTED_GRES(reserved),  \
		.from = WINDOW_START(window),            \
		.until = WINDOW_END(window),             \
	})

#endif
