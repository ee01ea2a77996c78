/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives the same jobs to stock and to Berth, and records what each does with them. */
#ifndef BERTH_CLI_TRY_TRIAL_H
#define BERTH_CLI_TRY_TRIAL_H

#include "cli/try/filler.h"
#include "cli/try/jobs.h"
#include "cli/try/measure.h"
#include "cli/try/partition.h"
#include "cli/try/sandbox.h"
#include "cli/try/site.h"

#define PLUGIN_FOLDER "lib/berth/cons"
#define PLUGIN_LIBRARY "select_cons_tres.so"

enum side {
	STOCK,
	BERTH,
	SIDES
};

extern const char *const side_names[SIDES];

struct outcome {
	char *plugin; /* the library that the controller had mapped */
	struct figures figures;
};

struct trial {
	struct site site;
	const char *job_log; /* NULL if the jobs are made up */
	struct jobs jobs;    /* at the end, those that were used, filler included */
	struct filler filler;
	struct tally skipped;
	struct tally refused_by_berth;
	char *berth_error; /* what Berth logged about its first refusal, or NULL */
	struct sandbox sandbox;
	struct partition partition;
	char *stock_plugin_dir;
	struct outcome outcomes[SIDES];
};

/* Needs the site, and the log's jobs if there is one. Shows progress on standard error. */
void trial_run(struct trial *trial);

#endif
