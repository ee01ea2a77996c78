/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Counts for berth stats. Any thread may count, with or without a lock; none waits or makes a
 * system call. While there is no shared memory, counting does nothing.
 */
#ifndef BERTH_SLURM_COUNTERS_H
#define BERTH_SLURM_COUNTERS_H

#include <stdbool.h>

#include "stats/counts.h"
#include "stats/ring.h"

/* Each plugin that is built on src/plugins/cons.c defines this. */
extern const enum stats_plugin counted_as;

/* Makes the shared memory, unless there is some. For select_p_node_init(); a failure is logged. */
void stats_open(enum stats_plugin plugin);
/* Gives it up. No other thread may be counting. */
void stats_close(void);
/* The ring in it, for one writer at a time; or NULL. */
struct stats_ring *stats_ring(void);

/* One answer of Berth's, to a test in this SELECT_MODE_*. Time it by monotonic_ns(). */
void count_decision(uint16_t mode, bool yes, int64_t nanoseconds);
/* One such event. */
void count_event(enum stats_event event);
/* One request that this plugin cannot serve. */
void count_refusal(enum stats_refusal refusal);

/* The time that each side of the shadow plugin took over one test. */
struct shadow_times {
	int64_t stock_ns, berth_ns;
};

/* One test that both sides have answered, alike or not. */
void count_comparison(uint16_t mode, struct shadow_times times);
/* One difference; `explained` if it has a row in doc/differences.md. */
void count_disagreement(enum stats_disagreement kind, bool explained);
/* Berth's half has been switched off, for a reason in words; or on again, if that is NULL. */
void stats_set_shadow_off(const char *why);

#endif
