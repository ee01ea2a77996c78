/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints the figures as tables, and the verdict in words. */
#include "cli/stats/as_text.h"

#include <inttypes.h>

#include "cli/text.h"

static struct short_text duration_text(double seconds)
{
	struct short_text result;

	if (seconds >= 1)
		snprintf(result.text, sizeof(result.text), "%.1f s", seconds);
	else if (seconds >= 1e-3)
		snprintf(result.text, sizeof(result.text), "%.1f ms", seconds * 1e3);
	else
		snprintf(result.text, sizeof(result.text), "%.1f us", seconds * 1e6);
	return result;
}

static struct short_text mean_text(uint64_t nanoseconds, uint64_t count)
{
	return count ? duration_text((double)nanoseconds / 1e9 / (double)count)
		     : (struct short_text){ "-" };
}

static void print_decisions(const struct stats_counts *counts)
{
	printf("\n%-32s %12s %12s %12s\n", "Decisions", "Yes", "No", "Mean time");
	for (int i = 0; i < STATS_QUESTIONS; i++) {
		const struct stats_decisions *decisions = &counts->decisions[i];

		printf("  %-30s %12" PRIu64 " %12" PRIu64 " %12s\n", question_names[i].words,
		       decisions->yes, decisions->no,
		       mean_text(decisions->nanoseconds, decisions->yes + decisions->no).text);
	}
}

static void print_times(const struct stats_counts *counts)
{
	printf("\n%-32s %12s %12s %12s\n", "Time taken", "Now", "Ever", "When");
	for (unsigned int i = 0; i < STATS_BUCKETS; i++) {
		uint64_t now = counts->decisions[STATS_NOW].buckets[i];
		uint64_t ever = counts->decisions[STATS_EVER].buckets[i];
		uint64_t when = counts->decisions[STATS_WHEN].buckets[i];
		bool last = i == STATS_BUCKETS - 1;

		if (now || ever || when)
			printf("  %-5s %-24s %12" PRIu64 " %12" PRIu64 " %12" PRIu64 "\n",
			       last ? "over" : "up to",
			       duration_text(bucket_bound(last ? i - 1 : i)).text, now, ever, when);
	}
}

static void print_events(const struct figures *figures)
{
	const struct stats_counts *counts = &figures->segment->counts;

	putchar('\n');
	for (int i = 0; i < STATS_EVENTS; i++)
		if (has_event(figures, i))
			printf("%-40s %4" PRIu64 "\n", event_names[i].words, counts->events[i]);
	for (int i = 0; i < STATS_REFUSALS; i++)
		if (counts->refusals[i])
			printf("Refused: %-31s %4" PRIu64 "\n", refusal_names[i].words,
			       counts->refusals[i]);
}

static void print_both_times(const struct stats_counts *counts)
{
	printf("\n%-32s %12s %12s %12s\n", "Mean time of both sides", "Stock", "Berth", "Speed-up");
	for (int i = 0; i < STATS_QUESTIONS; i++) {
		const struct stats_comparisons *both = &counts->comparisons[i];

		if (both->count && both->berth_nanoseconds)
			printf("  %-30s %12s %12s %12.1f\n", question_names[i].words,
			       mean_text(both->stock_nanoseconds, both->count).text,
			       mean_text(both->berth_nanoseconds, both->count).text,
			       (double)both->stock_nanoseconds / (double)both->berth_nanoseconds);
	}
}

static void print_disagreements(const struct stats_counts *counts)
{
	printf("\n%-32s %12s %12s\n", "Disagreements", "Explained", "Unexplained");
	for (int i = 0; i < STATS_DISAGREEMENTS; i++)
		printf("  %-30s %12" PRIu64 " %12" PRIu64 "\n", disagreement_names[i].words,
		       counts->disagreements[i].explained, counts->disagreements[i].unexplained);
}

static void print_verdict(const struct stats_segment *segment)
{
	uint64_t harmful = harmful_disagreements(&segment->counts);
	struct short_text starts = counted(segment->counts.events[STATS_START], "start");
	enum switch_verdict verdict = verdict_of(segment);

	putchar('\n');
	if (verdict == SAFE_TO_SWITCH)
		say("It is safe to switch, for jobs like these: %s, and no unexplained loss or bill.",
		    starts.text);
	else if (verdict == TOO_EARLY)
		say("It is too early to say whether to switch: nothing against it in %s, but wait for %d.",
		    starts.text, STARTS_FOR_A_VERDICT);
	else if (segment->is_off)
		say("It is not safe to switch: Berth's half is off: %s.", segment->why_off);
	else if (harmful)
		say("It is not safe to switch: %s would stop a job or change its bill. See slurmctld's log.",
		    counted(harmful, "unexplained disagreement").text);
	else
		say("It is not safe to switch: Berth's half has had a fault. See slurmctld's log.");
}

/* The verdict passes over these, but their users will notice the switch. */
static void print_explained_changes(const struct stats_counts *counts)
{
	uint64_t total = 0;

	for (int kind = 0; kind < STATS_DISAGREEMENTS; kind++)
		total += stats_is_harmful(kind) ? counts->disagreements[kind].explained : 0;
	if (total)
		say("In %s, a job would wait, be refused or get another bill. Read the 'berth: shadow:' lines of slurmctld's log first.",
		    counted(total, "explained case").text);
}

void print_figures_as_text(const struct figures *figures)
{
	const struct stats_segment *segment = figures->segment;

	if (figures->built_for_another) {
		say("Berth was built for another %s, so stock has taken over; build it again (berth-rebuild, for Debian packages) and restart slurmctld.",
		    figures->built_for_another);
		return;
	}
	if (!segment) {
		say("Berth is not loaded in a slurmctld of cluster %s on this host; 'berth doctor' says why.",
		    figures->controller.cluster);
		return;
	}
	say("Berth %s is %s for cluster %s, with the %s plugin, since %s.", segment->version,
	    is_shadow(figures) ? "watching stock decide" : "deciding", figures->controller.cluster,
	    plugin_keys[segment->plugin], date_text(segment->since).text);
	print_decisions(&segment->counts);
	if (total_decisions(&segment->counts))
		print_times(&segment->counts);
	print_events(figures);
	if (is_shadow(figures)) {
		if (total_decisions(&segment->counts))
			print_both_times(&segment->counts);
		print_disagreements(&segment->counts);
		print_verdict(segment);
		print_explained_changes(&segment->counts);
	}
}
