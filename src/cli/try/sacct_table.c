/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * sacct neither quotes nor escapes, so a constraint may hold a |, a list of TRES commas, and a
 * job's name anything. A row with too many delimiters is cut in the likeliest way in which
 * every cell looks right.
 */
#include "cli/try/sacct_table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SURPLUS 255 /* delimiters inside the cells of one row */
#define NOT_IN_FEATURES " ;/\"'"

/* The second name is how a fixed width cuts the first. */
static const char *const column_names[SACCT_COLUMNS][2] = {
	[JOB_ID] = { "JobID" },
	[JOB_ID_RAW] = { "JobIDRaw" },
	[REQ_CPUS] = { "ReqCPUS" },
	[NCPUS] = { "NCPUS" },
	[ALLOC_CPUS] = { "AllocCPUS" },
	[NNODES] = { "NNodes" },
	[ALLOC_NODES] = { "AllocNodes" },
	[REQ_NODES] = { "ReqNodes" },
	[REQ_TRES] = { "ReqTRES" },
	[ALLOC_TRES] = { "AllocTRES" },
	[REQ_GRES] = { "ReqGRES" },
	[ALLOC_GRES] = { "AllocGRES" },
	[REQ_MEM] = { "ReqMem" },
	[TIMELIMIT] = { "Timelimit" },
	[TIMELIMIT_RAW] = { "TimelimitRaw", "TimelimitR" },
	[ELAPSED] = { "Elapsed" },
	[ELAPSED_RAW] = { "ElapsedRaw" },
	[ELIGIBLE] = { "Eligible" },
	[SUBMIT] = { "Submit" },
	[START] = { "Start" },
	[END] = { "End" },
	[STATE] = { "State" },
	[PARTITION] = { "Partition" },
	[CONSTRAINTS] = { "Constraints" },
	[EXCLUSIVE] = { "Exclusive" },
};

static const char free_text_names[] = "JobName Comment AdminComment SystemComment Extra SubmitLine";
static const char path_names[] = "WorkDir StdIn StdOut StdErr Container WCKey";
static const char list_names[] = "NodeList Flags Licenses QOSREQ ReqReservation ReservationReq";

/* What speaks against a way to cut a row. */
enum doubt {
	JOINED_PATH = 1,
	JOINED_PARTITIONS = 2, /* only jobs that have not run name several */
	EMPTY_CELL = 4,
	IMPOSSIBLE = EMPTY_CELL * MAX_SACCT_COLUMNS + 1,
};

/* What lies between two delimiters. */
struct piece {
	char *start, *end;
};

struct cutter {
	const struct sacct_table *table;
	struct piece pieces[MAX_SACCT_COLUMNS + MAX_SURPLUS];
	size_t npieces;
	/* The best way on from each column, by how many surplus pieces came before it. */
	struct choice {
		bool is_known;
		uint8_t extra; /* the column's pieces, less one */
		uint16_t doubt;
	} * choices;
};

const char *sacct_column_name(enum sacct_column column)
{
	return column_names[column][0];
}

/* A spreadsheet's user may write "Req CPUS" or "req_cpus". Changes `name`. */
static enum sacct_column column_called(char *name)
{
	char *to = name;

	for (const char *from = name; *from; from++)
		if (!isspace((unsigned char)*from) && !strchr("_-\"", *from))
			*to++ = *from;
	*to = '\0';
	for (enum sacct_column column = 0; column < SACCT_COLUMNS; column++)
		for (size_t i = 0; i < 2 && column_names[column][i]; i++)
			if (is_one_of(name, column_names[column][i]))
				return column;
	if (is_one_of(name, list_names) || starts_with(name, "TRESUsage"))
		return COMMA_LIST;
	if (is_one_of(name, path_names))
		return PATH_OR_NAME;
	return is_one_of(name, free_text_names) ? FREE_TEXT : OTHER_COLUMN;
}

bool sacct_has_column(const struct sacct_table *table, enum sacct_column column)
{
	for (size_t i = 0; i < table->ncolumns; i++)
		if (table->kinds[i] == column)
			return true;
	return false;
}

static void add_column(struct sacct_table *table, char *name, struct place place)
{
	enum sacct_column kind = column_called(name);

	if (table->ncolumns == MAX_SACCT_COLUMNS)
		fail_at(place, "there are more than %d columns", MAX_SACCT_COLUMNS);
	if (kind < SACCT_COLUMNS && sacct_has_column(table, kind))
		kind = FREE_TEXT;
	table->kinds[table->ncolumns++] = kind;
}

static bool is_dashes(const char *text)
{
	return strchr(text, '-') && !text[strspn(text, "- ")];
}

/* Ends the cell in place. The blank between two columns makes room for that. */
static char *cell_at(const struct sacct_table *table, size_t column, char *text, size_t length)
{
	size_t start = table->spans[column].start, end = start + table->spans[column].length;

	if (end < length)
		text[end] = '\0';
	return text + (start < length ? start : length);
}

static void read_widths(struct sacct_table *table, struct lines *lines, struct place place)
{
	char *names = format_text("%s", table->header), *dashes = lines_next(lines);
	size_t length = strlen(names), at = 0;

	while (dashes && is_dashes(dashes) && dashes[at += strspn(dashes + at, " ")]) {
		size_t column = table->ncolumns % MAX_SACCT_COLUMNS; /* add_column() checks */

		table->spans[column].start = at;
		table->spans[column].length = strspn(dashes + at, "-");
		at += table->spans[column].length;
		add_column(table, cell_at(table, column, names, length), place);
	}
	free(names);
}

void sacct_read_header(struct sacct_table *table, char *text, struct lines *lines)
{
	const char *delimiter = strpbrk(text, SACCT_DELIMITERS);
	struct place place = lines->place;

	*table = (struct sacct_table){ .header = format_text("%s", text) };
	if (delimiter || !strchr(trim(text), ' ')) {
		table->delimiter = delimiter ? *delimiter : '|';
		for (char *name; (name = strsep(&text, (char[]){ table->delimiter, '\0' }));)
			add_column(table, name, place);
	} else {
		read_widths(table, lines, place);
	}
	for (size_t i = 0; i < table->ncolumns; i++)
		if (table->kinds[i] >= REQ_CPUS && table->kinds[i] <= ALLOC_TRES)
			return;
	fail_at(place, "expected a Standard Workload Format line, or the header of sacct's output, "
		       "with a column such as ReqCPUS, NNodes or ReqTRES");
}

bool sacct_could_be_row(const struct sacct_table *table, const char *text)
{
	size_t count = 1;

	if (!table->delimiter)
		return (table->kinds[0] == FREE_TEXT || table->kinds[0] == PATH_OR_NAME) &&
		       strlen(text) > table->spans[table->ncolumns - 1].start;
	for (; (text = strchr(text, table->delimiter)); text++)
		count++;
	return count >= table->ncolumns && table->ncolumns > 1;
}

/* Where a cell that a spreadsheet has put in quotes ends, or NULL if it is not one. */
static char *end_of_quoted(char *text, char delimiter)
{
	if (*text != '"')
		return NULL;
	while ((text = strchr(text + 1, '"')) && text[1] == '"')
		text++;
	return text && (!text[1] || text[1] == delimiter) ? text + 1 : NULL;
}

static void find_pieces(struct cutter *cutter, char *text, struct place place)
{
	char delimiter = cutter->table->delimiter;

	do {
		char *closed = end_of_quoted(text, delimiter);
		char *end = closed ? closed : strchrnul(text, delimiter);

		if (cutter->npieces == cutter->table->ncolumns + MAX_SURPLUS)
			fail_at(place, "this line has over %d more delimiters than the header",
				MAX_SURPLUS);
		cutter->pieces[cutter->npieces++] =
			(struct piece){ text + !!closed, end - !!closed };
		text = end;
	} while (*text++);
}

static bool has_any(struct piece piece, const char *characters)
{
	for (; *characters; characters++)
		if (memchr(piece.start, *characters, (size_t)(piece.end - piece.start)))
			return true;
	return false;
}

/* Whether a cell of this kind may begin so. */
static bool looks_right(enum sacct_column kind, struct piece piece)
{
	bool is_number = isdigit((unsigned char)*piece.start) && !has_any(piece, "=");

	if (piece.start == piece.end || kind > SACCT_COLUMNS)
		return true;
	if (kind == REQ_TRES || kind == ALLOC_TRES)
		return has_any(piece, "=");
	if (kind <= REQ_NODES || kind == REQ_MEM || kind == ELAPSED_RAW)
		return is_number && !has_any(piece, ":");
	if (kind == TIMELIMIT_RAW && has_any(piece, ":"))
		return false;
	if (kind == ELAPSED)
		return is_number && has_any(piece, ":") && !has_any(piece, "T");
	if (kind >= TIMELIMIT && kind <= END)
		return is_number || starts_with(piece.start, "Un") ||
		       starts_with(piece.start, "None") || starts_with(piece.start, "INVALID") ||
		       starts_with(piece.start, "Partition_");
	return !has_any(piece, "=") || kind == REQ_GRES || kind == ALLOC_GRES;
}

/* Whether the last of these pieces may go on a cell that the others make. */
static bool continues(const struct cutter *cutter, enum sacct_column kind,
		      const struct piece *first, const struct piece *last)
{
	bool is_comma = cutter->table->delimiter == ',';

	if (kind == FREE_TEXT || kind == PATH_OR_NAME)
		return true;
	if (first->start == first->end || last->start == last->end)
		return false;
	if (kind == CONSTRAINTS)
		return (is_comma || cutter->table->delimiter == '|') &&
		       !has_any(*first, NOT_IN_FEATURES) && !has_any(*last, NOT_IN_FEATURES);
	if (kind == PARTITION || kind == COMMA_LIST)
		return is_comma;
	if (kind == REQ_GRES || kind == ALLOC_GRES)
		return is_comma && has_any(*last, ":") && isalpha((unsigned char)*last->start);
	if (!is_comma || (kind != REQ_TRES && kind != ALLOC_TRES) || !has_any(*last, "="))
		return false;
	/* A name that comes again begins the next list. */
	for (size_t length = strcspn(last->start, "=") + 1; first < last; first++)
		if (strncmp(first->start, last->start, length) == 0)
			return false;
	return true;
}

static unsigned doubt_about(enum sacct_column kind, struct piece first, size_t extra)
{
	bool is_often_empty = kind == CONSTRAINTS || kind == REQ_GRES || kind == ALLOC_GRES;

	if (extra && kind == PATH_OR_NAME)
		return JOINED_PATH;
	if (extra && kind == PARTITION)
		return JOINED_PARTITIONS;
	return first.start == first.end && kind < SACCT_COLUMNS && !is_often_empty ? EMPTY_CELL : 0;
}

static struct choice *choice_at(const struct cutter *cutter, size_t column, size_t used)
{
	return &cutter->choices[used * cutter->table->ncolumns + column];
}

/* The least doubt. Other things being equal, free text takes few pieces, and the rest many. */
static unsigned cut_from(struct cutter *cutter, size_t column,
			 size_t used) /* NOLINT(misc-no-recursion) */
{
	size_t left = cutter->npieces - cutter->table->ncolumns - used, most = 0;
	const struct piece *first = &cutter->pieces[column + used];
	struct choice *best;
	enum sacct_column kind;

	if (column == cutter->table->ncolumns)
		return left ? IMPOSSIBLE : 0;
	kind = cutter->table->kinds[column];
	best = choice_at(cutter, column, used);
	if (best->is_known)
		return best->doubt;
	*best = (struct choice){ .is_known = true, .doubt = IMPOSSIBLE };
	if (!looks_right(kind, *first))
		return IMPOSSIBLE;
	while (most < left && continues(cutter, kind, first, first + most + 1))
		most++;
	for (size_t i = 0; i <= most && best->doubt; i++) {
		size_t extra = kind == FREE_TEXT || kind == PATH_OR_NAME ? i : most - i;
		unsigned doubt = doubt_about(kind, *first, extra) +
				 cut_from(cutter, column + 1, used + extra);

		if (doubt < best->doubt)
			*best = (struct choice){ true, (uint8_t)extra, (uint16_t)doubt };
	}
	return best->doubt;
}

/* Gives each column its pieces beyond the first. False if there is no way. */
static bool cut(struct cutter *cutter, uint8_t *extra)
{
	size_t ncolumns = cutter->table->ncolumns;
	bool is_cut;

	if (cutter->npieces <= ncolumns)
		return cutter->npieces == ncolumns;
	cutter->choices = allocated(
		calloc((cutter->npieces - ncolumns + 1) * ncolumns, sizeof(*cutter->choices)));
	is_cut = cut_from(cutter, 0, 0) < IMPOSSIBLE;
	for (size_t column = 0, used = 0; is_cut && column < ncolumns; used += extra[column++])
		extra[column] = choice_at(cutter, column, used)->extra;
	free(cutter->choices);
	return is_cut;
}

static void split_at_delimiters(struct sacct_row *row, const struct sacct_table *table, char *text)
{
	struct cutter cutter = { .table = table };
	uint8_t extra[MAX_SACCT_COLUMNS] = { 0 };

	find_pieces(&cutter, text, row->place);
	if (!cut(&cutter, extra))
		fail_at(row->place, "the header has %zu columns, and this line has %zu%s",
			table->ncolumns, cutter.npieces,
			cutter.npieces < table->ncolumns && strcasestr(table->header, "SubmitLine")
				? "; leave out SubmitLine, which may have line breaks"
				: "");
	for (size_t i = 0, first = 0; i < table->ncolumns; first += extra[i++] + 1) {
		const struct piece *piece = &cutter.pieces[first];

		text[piece[extra[i]].end - text] = '\0';
		if (table->kinds[i] < SACCT_COLUMNS)
			row->cells[table->kinds[i]] = trim(piece->start);
	}
}

static void split_at_widths(struct sacct_row *row, const struct sacct_table *table, char *text)
{
	size_t length = strlen(text);

	for (size_t i = 0; i < table->ncolumns; i++) {
		size_t end = table->spans[i].start + table->spans[i].length;
		enum sacct_column kind = table->kinds[i];
		char *cell;

		if (end < length && text[end] != ' ')
			fail_at(row->place, "this line does not keep to the header's columns");
		cell = trim(cell_at(table, i, text, length));
		if (kind >= SACCT_COLUMNS)
			continue;
		row->cells[kind] = cell;
		/* Enough is left of these to tell what they were. */
		if (kind == STATE || kind == PARTITION || starts_with(cell, "Partition"))
			continue;
		if (kind <= JOB_ID_RAW && (strchr(cell, '.') || sacct_has_column(table, PARTITION)))
			continue;
		if (*cell && cell[strlen(cell) - 1] == '+')
			fail_at(row->place, "sacct cut %s short, to '%s'; run it with --parsable2",
				sacct_column_name(kind), cell);
	}
}

bool sacct_split_row(struct sacct_row *row, const struct sacct_table *table, char *text)
{
	if (strcmp(text, table->header) == 0 || (!table->delimiter && is_dashes(text)))
		return false;
	for (size_t i = 0; i < SACCT_COLUMNS; i++)
		row->cells[i] = "";
	if (table->delimiter)
		split_at_delimiters(row, table, text);
	else
		split_at_widths(row, table, text);
	return true;
}

void sacct_table_free(struct sacct_table *table)
{
	free(table->header);
}
