/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names the counts, and draws the verdict from them. */
#include "cli/stats/figures.h"

const char *const plugin_keys[STATS_PLUGINS] = {
	[STATS_CONS] = "cons",	 [STATS_NAMED] = "named", [STATS_SHADOW] = "shadow",
	[STATS_TORUS] = "torus", [STATS_ALPS] = "alps",
};

const struct count_name question_names[STATS_QUESTIONS] = {
	[STATS_NOW] = { "now", "Can it start now?" },
	[STATS_EVER] = { "ever", "Could it ever run?" },
	[STATS_WHEN] = { "when", "When could it start?" },
};

const struct count_name event_names[STATS_EVENTS] = {
	[STATS_START] = { "starts", "Jobs started" },
	[STATS_VICTIM] = { "victims", "Jobs chosen for preemption" },
	[STATS_REBUILD] = { "index_rebuilds", "Index rebuilds" },
	[STATS_FAILED_CHECK] = { "failed_checks", "Failed checks" },
	[STATS_NO_MEMORY] = { "memory_failures", "Times that memory ran short" },
	[STATS_SHADOW_FAULT] = { "shadow_faults", "Times that Berth's half was switched off" },
};

const struct count_name refusal_names[STATS_REFUSALS] = {
	[STATS_GRES_KINDS] = { "gres_kinds", "too many kinds of GRES" },
	[STATS_MERGE] = { "merge", "merging two jobs" },
	[STATS_SUSPENSION] = { "suspension", "suspending a job" },
};

const struct count_name disagreement_names[STATS_DISAGREEMENTS] = {
	[STATS_ONLY_STOCK_STARTS] = { "only_stock_starts", "Only stock starts the job" },
	[STATS_ONLY_BERTH_STARTS] = { "only_berth_starts", "Only Berth would start it" },
	[STATS_OTHER_BILL] = { "other_bill", "Another bill on the same nodes" },
	[STATS_ONLY_STOCK_ACCEPTS] = { "only_stock_accepts", "Only stock accepts the job" },
	[STATS_ONLY_BERTH_ACCEPTS] = { "only_berth_accepts", "Only Berth would accept it" },
	[STATS_MORE_VICTIMS] = { "more_victims", "Berth would preempt more jobs" },
	[STATS_FEWER_VICTIMS] = { "fewer_victims", "Berth would preempt fewer" },
	[STATS_EARLIER_START] = { "earlier_start", "Berth expects an earlier start" },
	[STATS_LATER_START] = { "later_start", "Berth expects a later start" },
};

const char *const verdict_keys[SWITCH_VERDICTS] = {
	[SAFE_TO_SWITCH] = "safe",
	[TOO_EARLY] = "too early",
	[NOT_SAFE] = "not safe",
};

bool is_shadow(const struct figures *figures)
{
	return figures->segment && figures->segment->plugin == STATS_SHADOW;
}

const char *mode_of(const struct figures *figures)
{
	if (!figures->segment)
		return "absent";
	return is_shadow(figures) ? "shadow" : "deciding";
}

bool has_event(const struct figures *figures, enum stats_event event)
{
	if (event == STATS_VICTIM)
		return !is_shadow(figures);
	return event != STATS_SHADOW_FAULT || is_shadow(figures);
}

uint64_t total_decisions(const struct stats_counts *counts)
{
	uint64_t total = 0;

	for (int question = 0; question < STATS_QUESTIONS; question++)
		total += counts->decisions[question].yes + counts->decisions[question].no;
	return total;
}

double bucket_bound(unsigned int bucket)
{
	return (double)((uint64_t)STATS_FIRST_BOUND_NS << 2 * bucket) / 1e9;
}

uint64_t harmful_disagreements(const struct stats_counts *counts)
{
	uint64_t total = 0;

	for (int kind = 0; kind < STATS_DISAGREEMENTS; kind++)
		total += stats_is_harmful(kind) ? counts->disagreements[kind].unexplained : 0;
	return total;
}

enum switch_verdict verdict_of(const struct stats_segment *segment)
{
	const struct stats_counts *counts = &segment->counts;

	if (segment->is_off || counts->events[STATS_SHADOW_FAULT] ||
	    counts->events[STATS_FAILED_CHECK] || harmful_disagreements(counts))
		return NOT_SAFE;
	return counts->events[STATS_START] < STARTS_FOR_A_VERDICT ? TOO_EARLY : SAFE_TO_SWITCH;
}
