/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What berth stats has read, and the names and sums that all its forms share. */
#ifndef BERTH_CLI_STATS_FIGURES_H
#define BERTH_CLI_STATS_FIGURES_H

#include "stats/segment.h"

/* Fewer starts than this in shadow mode are too few for a verdict. */
#define STARTS_FOR_A_VERDICT 100

struct figures {
	struct stats_controller controller;
	const struct stats_segment *segment; /* NULL if Berth is not loaded */
	const char *built_for_another; /* the file of Slurm's for which it stands aside; or NULL */
};

struct count_name {
	const char *key;   /* for programs */
	const char *words; /* for people */
};

extern const char *const plugin_keys[STATS_PLUGINS];
extern const struct count_name question_names[STATS_QUESTIONS];
extern const struct count_name event_names[STATS_EVENTS];
extern const struct count_name refusal_names[STATS_REFUSALS];
extern const struct count_name disagreement_names[STATS_DISAGREEMENTS];

enum switch_verdict {
	SAFE_TO_SWITCH,
	TOO_EARLY,
	NOT_SAFE,
	SWITCH_VERDICTS
};

extern const char *const verdict_keys[SWITCH_VERDICTS];

/* "deciding", "shadow" or "absent". */
const char *mode_of(const struct figures *figures);

/* Whether the plugin that is loaded is the shadow plugin. */
bool is_shadow(const struct figures *figures);

/* Whether this plugin can have such an event at all. */
bool has_event(const struct figures *figures, enum stats_event event);

/* Of every question and outcome. */
uint64_t total_decisions(const struct stats_counts *counts);

/* The longest time that a bucket holds, in seconds. The last has no bound. */
double bucket_bound(unsigned int bucket);

/* The disagreements that would cost a job something, and that the manual does not explain. */
uint64_t harmful_disagreements(const struct stats_counts *counts);

/* For the shadow plugin: whether Berth could take over. */
enum switch_verdict verdict_of(const struct stats_segment *segment);

#endif
