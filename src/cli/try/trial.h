/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Replays the same jobs under stock and under Berth, and records what each does with them. */
#ifndef BERTH_CLI_TRY_TRIAL_H
#define BERTH_CLI_TRY_TRIAL_H

#include "cli/try/figures.h"

#define PLUGIN_FOLDER "lib/berth/cons"
#define JITTERED_RUNS 4 /* figures.c counts on this many */

enum column {
	STOCK,
	BERTH,
	TUNED,
	COLUMNS
};

extern const struct column_name {
	const char *key; /* in JSON, and for --only */
	const char *title;
} column_names[COLUMNS];

struct trial {
	/* What the user asks for. */
	struct site site;
	struct workload workload;
	struct tuning tuning;
	char *partitions; /* NULL for all */
	double speed;	  /* of arrivals */
	double seconds;	  /* for the whole trial */
	enum column only; /* COLUMNS for all three */

	/* What is found. */
	struct sandbox sandbox;
	struct cluster cluster;
	char *stock_plugin_dir;
	char *plugins[COLUMNS]; /* the library that each column's controller had loaded */
	struct tally refused_by_berth;
	char *berth_error; /* the first that Berth logged about those, or NULL */
	struct figures figures[COLUMNS];
	double noise[FIGURES]; /* NAN where it is not known */
	int64_t horizon;       /* the time that every column reached, or WHOLE_LOG */
	const char *slowest;   /* the column that took most of the time, if that ran out */
	struct {
		uint32_t jobs;		     /* waiting; 0 if it was not tried */
		struct backfill_cycle cycle; /* of depth 0 if it did not end in time */
		double seconds_allowed;
	} stock_when_tuned;
};

/* Needs what the user asks for. Shows progress on standard error. */
void trial_run(struct trial *trial);

/* Whether the column was run. */
bool has_column(const struct trial *trial, enum column column);

/* Of one column's figure beside another's. */
enum verdict compare(const struct trial *trial, enum figure figure, enum column column,
		     enum column base);

/* Whether time ran out too soon for use and waits to mean much. */
bool is_too_short(const struct trial *trial);

/* How many of the column's jobs could never start. */
size_t jobs_lost(const struct trial *trial, enum column column);

/* Whether the columns differ in that, so that their use and waits are of different jobs. */
bool has_uneven_losses(const struct trial *trial);

/* Whether the tuned column beats Berth's in use or mean wait, and loses in neither. */
bool tuning_helped(const struct trial *trial);

#endif
