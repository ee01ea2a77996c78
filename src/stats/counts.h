/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a plugin counts. Every count is a uint64_t that only grows. */
#ifndef BERTH_STATS_COUNTS_H
#define BERTH_STATS_COUNTS_H

#include <stdbool.h>
#include <stdint.h>

enum stats_plugin {
	STATS_CONS,
	STATS_NAMED,
	STATS_SHADOW,
	STATS_TORUS,
	STATS_ALPS,
	STATS_PLUGINS
};

enum stats_question {
	STATS_NOW,
	STATS_EVER,
	STATS_WHEN,
	STATS_QUESTIONS
};

enum stats_event {
	STATS_START,
	STATS_VICTIM,
	STATS_REBUILD, /* of the index, for any cause but reading slurm.conf */
	STATS_FAILED_CHECK,
	STATS_NO_MEMORY,
	STATS_SHADOW_FAULT,
	STATS_EVENTS
};

/* Requests that stock would serve, and that this plugin does not. */
enum stats_refusal {
	STATS_GRES_KINDS,
	STATS_MERGE,
	STATS_SUSPENSION,
	STATS_REFUSALS
};

/* "More", "earlier" and the like say what Berth's answer is, beside stock's. */
enum stats_disagreement {
	STATS_ONLY_STOCK_STARTS,
	STATS_ONLY_BERTH_STARTS,
	STATS_OTHER_BILL,
	STATS_ONLY_STOCK_ACCEPTS, /* says that the job could ever run */
	STATS_ONLY_BERTH_ACCEPTS,
	STATS_MORE_VICTIMS,
	STATS_FEWER_VICTIMS,
	STATS_EARLIER_START,
	STATS_LATER_START,
	STATS_DISAGREEMENTS
};

/* Whether it would stop a job, or change its bill. */
static inline bool stats_is_harmful(enum stats_disagreement kind)
{
	return kind == STATS_ONLY_STOCK_STARTS || kind == STATS_ONLY_STOCK_ACCEPTS ||
	       kind == STATS_OTHER_BILL;
}

/* Bucket i has the times up to STATS_FIRST_BOUND_NS * 4^i, and the last has all longer ones. */
#define STATS_BUCKETS 12
#define STATS_FIRST_BOUND_NS 1000

struct stats_decisions {
	uint64_t yes, no;
	uint64_t nanoseconds;
	uint64_t buckets[STATS_BUCKETS];
};

/* Of the questions that both sides have answered. */
struct stats_comparisons {
	uint64_t count, stock_nanoseconds, berth_nanoseconds;
};

struct stats_counts {
	struct stats_decisions decisions[STATS_QUESTIONS];
	uint64_t events[STATS_EVENTS];
	uint64_t refusals[STATS_REFUSALS];
	struct stats_comparisons comparisons[STATS_QUESTIONS];
	struct {
		uint64_t explained, unexplained; /* by a row in doc/differences.md */
	} disagreements[STATS_DISAGREEMENTS];
};

#endif
