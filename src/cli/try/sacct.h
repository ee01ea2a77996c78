/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The output of `sacct --parsable2`, with any columns in any order. */
#ifndef BERTH_CLI_TRY_SACCT_H
#define BERTH_CLI_TRY_SACCT_H

#include "cli/try/jobs.h"
#include "cli/lines.h"

#define MAX_SACCT_COLUMNS 256

struct sacct_header {
	size_t ncolumns;
	int known[MAX_SACCT_COLUMNS]; /* for each column, which of those that are read; or -1 */
	size_t name_column;	      /* JobName's, or MAX_SACCT_COLUMNS */
};

void sacct_parse_header(struct sacct_header *header, char *text, struct place place);

/* Returns false for a line that is not a job: a step, or the header again. */
bool sacct_parse_job(struct job *job, const struct sacct_header *header, char *text,
		     struct place place);

#endif
