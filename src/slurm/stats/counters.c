/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Owns the plugin's shared memory, and counts in it. */
#include "slurm/stats/counters.h"

#include "slurm/compat/release.h"
#include "stats/reader.h"

static struct stats_segment *segment;

/* A reconfigure may start a new slurmctld, while the old one waits to hear that it is up. */
static bool carry_over(const struct stats_controller *controller, enum stats_plugin plugin)
{
	if (!getenv("SLURMCTLD_RECONF") ||
	    stats_read(controller, geteuid(), segment) != STATS_FOUND)
		return false;
	if (segment->plugin != plugin ||
	    strncmp(segment->version, BERTH_VERSION, sizeof(segment->version) - 1) != 0) {
		memset(segment, 0, sizeof(*segment));
		return false;
	}
	segment->is_off = false;
	return true;
}

void stats_open(enum stats_plugin plugin)
{
	struct stats_controller controller =
		stats_controller_of(slurm_conf.cluster_name, slurm_conf.slurmctld_port);

	if (segment)
		return;
	segment = stats_segment_create();
	if (!segment) {
		error("berth: no shared memory, so berth stats will not see this controller: %m");
		return;
	}
	if (!carry_over(&controller, plugin))
		segment->since = time(NULL);
	segment->plugin = plugin;
	segment->backup = backup_inx;
	snprintf(segment->version, sizeof(segment->version), "%s", BERTH_VERSION);
	stats_segment_publish(segment, &controller);
}

void stats_close(void)
{
	if (segment)
		stats_segment_destroy(segment);
	segment = NULL;
}

struct stats_ring *stats_ring(void)
{
	return segment ? &segment->ring : NULL;
}

#define ADD(count, amount) __atomic_fetch_add(&(count), (uint64_t)(amount), __ATOMIC_RELAXED)

static enum stats_question question_of(uint16_t mode)
{
	if (mode == SELECT_MODE_RUN_NOW)
		return STATS_NOW;
	return mode == SELECT_MODE_TEST_ONLY ? STATS_EVER : STATS_WHEN;
}

void count_decision(uint16_t mode, bool yes, int64_t nanoseconds)
{
	if (!segment)
		return;

	struct stats_decisions *decisions = &segment->counts.decisions[question_of(mode)];
	unsigned int bucket = 0;

	for (int64_t bound = STATS_FIRST_BOUND_NS;
	     nanoseconds > bound && bucket < STATS_BUCKETS - 1; bound *= 4)
		bucket++;
	ADD(*(yes ? &decisions->yes : &decisions->no), 1);
	ADD(decisions->nanoseconds, MAX(nanoseconds, 0));
	ADD(decisions->buckets[bucket], 1);
}

void count_event(enum stats_event event)
{
	if (segment)
		ADD(segment->counts.events[event], 1);
}

void count_refusal(enum stats_refusal refusal)
{
	if (segment)
		ADD(segment->counts.refusals[refusal], 1);
}

void count_comparison(uint16_t mode, struct shadow_times times)
{
	if (!segment)
		return;

	struct stats_comparisons *comparisons = &segment->counts.comparisons[question_of(mode)];

	ADD(comparisons->count, 1);
	ADD(comparisons->stock_nanoseconds, MAX(times.stock_ns, 0));
	ADD(comparisons->berth_nanoseconds, MAX(times.berth_ns, 0));
}

void count_disagreement(enum stats_disagreement kind, bool explained)
{
	if (segment && explained)
		ADD(segment->counts.disagreements[kind].explained, 1);
	else if (segment)
		ADD(segment->counts.disagreements[kind].unexplained, 1);
}

void stats_set_shadow_off(const char *why)
{
	if (!segment)
		return;
	if (why)
		snprintf(segment->why_off, sizeof(segment->why_off), "%s", why);
	__atomic_store_n(&segment->is_off, why != NULL, __ATOMIC_RELEASE);
}
