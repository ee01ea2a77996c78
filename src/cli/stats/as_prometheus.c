/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints the figures as metrics, for node_exporter's textfile collector. */
#include "cli/stats/as_prometheus.h"

#include <stdlib.h>
#include <time.h>

#include "cli/text.h"

/* Every sample has the cluster as a label, so that the files of several can lie side by side. */
struct metric {
	const char *cluster;
	const char *name; /* without "berth_" */
};

struct label {
	const char *key, *value;
};

#define LABELS(...) ((const struct label[]){ __VA_ARGS__, { 0 } })

static void print_label(struct label label)
{
	char *clean = printable(label.value);

	printf("%s=\"", label.key);
	for (const char *at = clean; *at; at++) {
		if (*at == '"' || *at == '\\')
			putchar('\\');
		putchar(*at);
	}
	putchar('"');
	free(clean);
}

static void begin(struct metric *metric, const char *name, const char *type, const char *help)
{
	metric->name = name;
	printf("# HELP berth_%s %s\n# TYPE berth_%s %s\n", name, help, name, type);
}

/* `labels` may be NULL. */
static void sample(const struct metric *metric, const struct label *labels, double value)
{
	printf("berth_%s{", metric->name);
	print_label((struct label){ "cluster", metric->cluster });
	for (; labels && labels->key; labels++) {
		putchar(',');
		print_label(*labels);
	}
	printf("} %.15g\n", value);
}

static void print_histogram(const char *cluster, struct label question,
			    const struct stats_decisions *decisions)
{
	double count = 0;

	for (unsigned int i = 0; i < STATS_BUCKETS; i++) {
		char bound[32] = "+Inf";

		if (i < STATS_BUCKETS - 1)
			snprintf(bound, sizeof(bound), "%.9g", bucket_bound(i));
		count += (double)decisions->buckets[i];
		sample(&(struct metric){ cluster, "decision_seconds_bucket" },
		       LABELS(question, { "le", bound }), count);
	}
	sample(&(struct metric){ cluster, "decision_seconds_sum" }, LABELS(question),
	       (double)decisions->nanoseconds / 1e9);
	sample(&(struct metric){ cluster, "decision_seconds_count" }, LABELS(question), count);
}

static struct label question_label(enum stats_question question)
{
	return (struct label){ "question", question_names[question].key };
}

static void print_decisions(struct metric *metric, const struct stats_counts *counts)
{
	begin(metric, "decisions_total", "counter", "Answers that Berth has given.");
	for (int i = 0; i < STATS_QUESTIONS; i++) {
		sample(metric, LABELS(question_label(i), { "outcome", "yes" }),
		       (double)counts->decisions[i].yes);
		sample(metric, LABELS(question_label(i), { "outcome", "no" }),
		       (double)counts->decisions[i].no);
	}
	begin(metric, "decision_seconds", "histogram", "The time that Berth took over an answer.");
	for (int i = 0; i < STATS_QUESTIONS; i++)
		print_histogram(metric->cluster, question_label(i), &counts->decisions[i]);
}

static void print_events(struct metric *metric, const struct figures *figures)
{
	const struct stats_counts *counts = &figures->segment->counts;

	for (int i = 0; i < STATS_EVENTS; i++) {
		if (!has_event(figures, i))
			continue;

		char *name = format_text("%s_total", event_names[i].key);
		struct metric event = *metric;

		begin(&event, name, "counter", event_names[i].words);
		sample(&event, NULL, (double)counts->events[i]);
		free(name);
	}
	begin(metric, "refused_total", "counter", "Requests that the plugin cannot serve.");
	for (int i = 0; i < STATS_REFUSALS; i++)
		sample(metric, LABELS({ "request", refusal_names[i].key }),
		       (double)counts->refusals[i]);
}

static void print_shadow(struct metric *metric, const struct stats_segment *segment)
{
	const struct stats_counts *counts = &segment->counts;

	begin(metric, "shadow_compared_total", "counter", "Questions that both sides answered.");
	for (int i = 0; i < STATS_QUESTIONS; i++)
		sample(metric, LABELS(question_label(i)), (double)counts->comparisons[i].count);
	begin(metric, "shadow_seconds_total", "counter", "The time that each side took over them.");
	for (int i = 0; i < STATS_QUESTIONS; i++) {
		sample(metric, LABELS(question_label(i), { "side", "stock" }),
		       (double)counts->comparisons[i].stock_nanoseconds / 1e9);
		sample(metric, LABELS(question_label(i), { "side", "berth" }),
		       (double)counts->comparisons[i].berth_nanoseconds / 1e9);
	}
	begin(metric, "shadow_disagreements_total", "counter", "Answers that differ from stock's.");
	for (int i = 0; i < STATS_DISAGREEMENTS; i++) {
		struct label kind = { "kind", disagreement_names[i].key };

		sample(metric, LABELS(kind, { "explained", "yes" }),
		       (double)counts->disagreements[i].explained);
		sample(metric, LABELS(kind, { "explained", "no" }),
		       (double)counts->disagreements[i].unexplained);
	}
	begin(metric, "shadow_off", "gauge", "1 if a fault has switched Berth's half off.");
	sample(metric, NULL, segment->is_off != 0);
	begin(metric, "shadow_verdict", "gauge", "1 for the verdict on switching to Berth.");
	for (unsigned int i = 0; i < SWITCH_VERDICTS; i++)
		sample(metric, LABELS({ "verdict", verdict_keys[i] }), verdict_of(segment) == i);
}

void print_figures_as_prometheus(const struct figures *figures)
{
	const struct stats_segment *segment = figures->segment;
	struct metric metric = { .cluster = figures->controller.cluster };

	begin(&metric, "up", "gauge", "1 if a running slurmctld on this host has Berth loaded.");
	sample(&metric, NULL, segment != NULL);
	begin(&metric, "read_time_seconds", "gauge", "When berth stats read these figures.");
	sample(&metric, NULL, (double)time(NULL));
	if (!segment)
		return;
	begin(&metric, "info", "gauge", "Which plugin is loaded.");
	sample(&metric,
	       LABELS({ "mode", mode_of(figures) }, { "plugin", plugin_keys[segment->plugin] },
		      { "version", segment->version }),
	       1);
	begin(&metric, "start_time_seconds", "gauge", "When the counts began.");
	sample(&metric, NULL, (double)segment->since);
	print_decisions(&metric, &segment->counts);
	print_events(&metric, figures);
	if (is_shadow(figures))
		print_shadow(&metric, segment);
}
