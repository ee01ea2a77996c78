/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Builds and prints the JSON form of the figures. */
#include "cli/stats/as_json.h"

#include <jansson.h>
#include <stdlib.h>

#include "cli/json_text.h"
#include "cli/text.h"

#define DIGITS 12

static void put(json_t *object, const char *key, json_t *value)
{
	if (json_object_set_new(object, key, value) != 0)
		allocated(NULL);
}

static json_t *new_member(json_t *object, const char *key)
{
	json_t *member = json_object();

	put(object, key, member);
	return member;
}

static void put_count(json_t *object, const char *key, uint64_t count)
{
	put(object, key, json_integer(count > INT64_MAX ? INT64_MAX : (json_int_t)count));
}

static void put_seconds(json_t *object, const char *key, uint64_t nanoseconds)
{
	put(object, key, json_real((double)nanoseconds / 1e9));
}

static void put_text(json_t *object, const char *key, const char *text)
{
	put(object, key, json_text(text));
}

static void put_question(json_t *question, const struct stats_decisions *decisions)
{
	json_t *histogram = json_array();

	put_count(question, "yes", decisions->yes);
	put_count(question, "no", decisions->no);
	put_seconds(question, "seconds", decisions->nanoseconds);
	put(question, "histogram", histogram);
	for (unsigned int i = 0; i < STATS_BUCKETS; i++) {
		json_t *bucket = json_object();

		put(bucket, "up_to_seconds",
		    i < STATS_BUCKETS - 1 ? json_real(bucket_bound(i)) : json_null());
		put_count(bucket, "count", decisions->buckets[i]);
		if (json_array_append_new(histogram, bucket) != 0)
			allocated(NULL);
	}
}

static void put_shadow(json_t *root, const struct stats_segment *segment)
{
	const struct stats_counts *counts = &segment->counts;
	json_t *compared = new_member(root, "compared");
	json_t *all = new_member(root, "disagreements");
	json_t *unexplained = new_member(root, "unexplained");

	for (int i = 0; i < STATS_QUESTIONS; i++) {
		json_t *question = new_member(compared, question_names[i].key);

		put_count(question, "count", counts->comparisons[i].count);
		put_seconds(question, "stock_seconds", counts->comparisons[i].stock_nanoseconds);
		put_seconds(question, "berth_seconds", counts->comparisons[i].berth_nanoseconds);
	}
	for (int i = 0; i < STATS_DISAGREEMENTS; i++) {
		const char *key = disagreement_names[i].key;

		put_count(all, key,
			  counts->disagreements[i].explained +
				  counts->disagreements[i].unexplained);
		put_count(unexplained, key, counts->disagreements[i].unexplained);
	}
	if (segment->is_off)
		put_text(root, "shadow_off", segment->why_off);
	else
		put(root, "shadow_off", json_null());
	put_text(root, "verdict", verdict_keys[verdict_of(segment)]);
}

static void put_loaded(json_t *root, const struct figures *figures)
{
	const struct stats_segment *segment = figures->segment;

	put_text(root, "plugin", plugin_keys[segment->plugin]);
	put_text(root, "version", segment->version);
	put(root, "since", json_integer(segment->since));

	json_t *questions = new_member(root, "questions");

	for (int i = 0; i < STATS_QUESTIONS; i++)
		put_question(new_member(questions, question_names[i].key),
			     &segment->counts.decisions[i]);
	for (int i = 0; i < STATS_EVENTS; i++)
		if (has_event(figures, i))
			put_count(root, event_names[i].key, segment->counts.events[i]);

	json_t *refused = new_member(root, "refused");

	for (int i = 0; i < STATS_REFUSALS; i++)
		put_count(refused, refusal_names[i].key, segment->counts.refusals[i]);
	if (is_shadow(figures))
		put_shadow(root, segment);
}

void print_figures_as_json(const struct figures *figures)
{
	json_t *root = allocated(json_object());

	put_text(root, "mode", mode_of(figures));
	put_text(root, "cluster", figures->controller.cluster);
	put_count(root, "decisions",
		  figures->segment ? total_decisions(&figures->segment->counts) : 0);
	if (figures->built_for_another)
		put_text(root, "built_for_another", figures->built_for_another);
	else
		put(root, "built_for_another", json_null());
	if (figures->segment)
		put_loaded(root, figures);
	json_dumpf(root, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(DIGITS));
	putchar('\n');
	json_decref(root);
}
