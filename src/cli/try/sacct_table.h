/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Cuts sacct's output into cells, whether it has delimiters or columns of fixed width. */
#ifndef BERTH_CLI_TRY_SACCT_TABLE_H
#define BERTH_CLI_TRY_SACCT_TABLE_H

#include <stdint.h>

#include "cli/lines.h"

#define SACCT_DELIMITERS "|\t;,"
#define MAX_SACCT_COLUMNS 256

/* Those that are read. Of several that tell the same thing, the first with a value is used. */
enum sacct_column {
	JOB_ID,
	JOB_ID_RAW,
	REQ_CPUS,
	NCPUS,
	ALLOC_CPUS,
	NNODES,
	ALLOC_NODES,
	REQ_NODES,
	REQ_TRES,
	ALLOC_TRES,
	REQ_GRES,
	ALLOC_GRES,
	REQ_MEM,
	TIMELIMIT,
	TIMELIMIT_RAW,
	ELAPSED,
	ELAPSED_RAW,
	ELIGIBLE,
	SUBMIT,
	START,
	END,
	STATE,
	PARTITION,
	CONSTRAINTS,
	EXCLUSIVE,
	SACCT_COLUMNS,
	/* Those that are not read, by whether they may hold the delimiter. */
	FREE_TEXT,
	PATH_OR_NAME, /* may, but seldom does */
	COMMA_LIST,
	OTHER_COLUMN,
};

struct sacct_table {
	char delimiter; /* 0 for fixed widths */
	size_t ncolumns;
	enum sacct_column kinds[MAX_SACCT_COLUMNS];
	struct {
		size_t start, length;
	} spans[MAX_SACCT_COLUMNS]; /* for fixed widths */
	char *header;
};

struct sacct_row {
	const char *cells[SACCT_COLUMNS]; /* empty where the file has no such column */
	struct place place;
};

/* As sacct spells it. */
const char *sacct_column_name(enum sacct_column column);

/* `text` is the line just read. Fixed widths are taken from the line of dashes after it. */
void sacct_read_header(struct sacct_table *table, char *text, struct lines *lines);

/* Whether the header names it. */
bool sacct_has_column(const struct sacct_table *table, enum sacct_column column);

/* Whether a line has enough delimiters, or enough length. */
bool sacct_could_be_row(const struct sacct_table *table, const char *text);

/* Fills in the cells, which point into `text`. False if the line repeats the header. */
bool sacct_split_row(struct sacct_row *row, const struct sacct_table *table, char *text);

/* Frees what it holds, but not the struct. */
void sacct_table_free(struct sacct_table *table);

#endif
