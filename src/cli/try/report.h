/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a trial comes to, in words, and the three forms in which it is written. */
#ifndef BERTH_CLI_TRY_REPORT_H
#define BERTH_CLI_TRY_REPORT_H

#include "cli/try/steps.h"
#include "cli/try/trial.h"

struct sentences {
	char **list;
	size_t count;
};

struct report {
	const struct trial *trial;
	char *partitions;	  /* those with jobs, with commas between */
	struct sentences setting; /* what was replayed */
	struct sentences notes;	  /* what to know before trusting the figures */
	struct sentences tuning;
	struct sentences summary; /* for someone who reads nothing else */
	struct steps steps;
};

#define LEGEND \
	"\"Better\" and \"worse\" are beside stock, and beyond the noise: how far two runs differ by chance."

/* The report lasts as long as the process. */
void report_prepare(struct report *report, const struct trial *trial);

/* Whether any column has a value for it. */
bool has_row(const struct trial *trial, enum figure figure);

/* To standard output. */
void report_as_text(const struct report *report);

/* Likewise, as one object. */
void report_as_json(const struct report *report);

/* One page that needs no other file. */
void report_as_html(const struct report *report, FILE *out);

#endif
