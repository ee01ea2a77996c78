/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/sacct.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Where several columns tell the same thing, the first here that has a value is used. */
enum column {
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
	REQ_MEM,
	TIMELIMIT,
	TIMELIMIT_RAW,
	ELAPSED,
	ELAPSED_RAW,
	COLUMNS,
};

static const char *const column_names[COLUMNS] = {
	"JobID",  "JobIDRaw",	"ReqCPUS",	"NCPUS",   "AllocCPUS",
	"NNodes", "AllocNodes", "ReqNodes",	"ReqTRES", "AllocTRES",
	"ReqMem", "Timelimit",	"TimelimitRaw", "Elapsed", "ElapsedRaw",
};

struct row {
	const char *cells[COLUMNS]; /* empty where the file has no such column */
	struct place place;
};

/* A spreadsheet's user may write "Req CPUS" or "req_cpus". */
static char *without_gaps(char *name)
{
	char *to = name;

	for (const char *from = name; *from; from++)
		if (!isspace((unsigned char)*from) && !strchr("_-", *from))
			*to++ = *from;
	*to = '\0';
	return name;
}

void sacct_parse_header(struct sacct_header *header, char *text, struct place place)
{
	bool tells_size = false;

	*header = (struct sacct_header){ .name_column = MAX_SACCT_COLUMNS };
	for (char *name; (name = strsep(&text, "|")); header->ncolumns++) {
		int known = COLUMNS - 1;

		if (header->ncolumns == MAX_SACCT_COLUMNS)
			fail_at(place, "there are more than %d columns", MAX_SACCT_COLUMNS);
		name = without_gaps(name);
		while (known >= 0 && !is_one_of(name, column_names[known]))
			known--;
		header->known[header->ncolumns] = known;
		tells_size |= known >= REQ_CPUS && known <= ALLOC_TRES;
		if (is_one_of(name, "JobName"))
			header->name_column = header->ncolumns;
	}
	if (!tells_size)
		fail_at(place,
			"expected a Standard Workload Format line, or the header of "
			"'sacct --parsable2': | between columns, and one such as ReqCPUS, NNodes or ReqTRES");
}

static void split_row(struct row *row, const struct sacct_header *header, char *text)
{
	size_t count = 1, surplus;

	for (const char *bar = text; (bar = strchr(bar, '|')); bar++)
		count++;
	/* sacct does not escape a bar in a job's name. */
	surplus = count > header->ncolumns && header->name_column < header->ncolumns
			  ? count - header->ncolumns
			  : 0;
	if (count - surplus != header->ncolumns)
		fail_at(row->place, "the header has %zu columns, and this line has %zu",
			header->ncolumns, count);

	for (size_t i = 0; i < COLUMNS; i++)
		row->cells[i] = "";
	for (size_t i = 0; i < header->ncolumns; i++) {
		char *cell = strsep(&text, "|");

		if (header->known[i] >= 0)
			row->cells[header->known[i]] = trim(cell);
		for (; i == header->name_column && surplus > 0; surplus--)
			strsep(&text, "|");
	}
}

static _Noreturn void fail_in(const struct row *row, enum column column, const char *expected)
{
	fail_at(row->place, "%s is '%s', not %s", column_names[column], row->cells[column],
		expected);
}

static uint32_t rounded_up(const struct row *row, enum column column, double value)
{
	uint32_t whole;

	if (!(value < INT32_MAX))
		fail_at(row->place, "%s is too large", column_names[column]);
	whole = (uint32_t)value;
	return whole + (whole < value);
}

/* Reads 12, 1.50K or 4G. `plain` is the worth of a number without a unit. Returns the rest. */
static const char *parse_scaled(const char *text, double plain, double *value)
{
	static const char units[] = "KMGTP";
	const char *unit;
	char *end;

	*value = 0;
	if (!isdigit((unsigned char)*text))
		return text;
	*value = strtod(text, &end);
	unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
	if (!unit) {
		*value *= plain;
		return end;
	}
	for (const char *power = units; power <= unit; power++)
		*value *= 1024;
	return end + 1;
}

static uint32_t first_count(const struct row *row, enum column first, enum column last)
{
	for (enum column column = first; column <= last; column++) {
		const char *cell = row->cells[column];
		double count;
		const char *rest = parse_scaled(cell, 1, &count);
		bool is_range = rest != cell && *rest == '-'; /* a pending job's least and most */
		bool is_fraction = strchr(cell, '.') && !strpbrk(cell, "KMkm");

		if ((*rest && !is_range) || is_fraction)
			fail_in(row, column, "a count");
		if (count > 0)
			return rounded_up(row, column, count);
	}
	return 0;
}

/* The sum of the entries that start with `prefix`, in a list like cpu=4,mem=8G,gres/gpu=1. */
static uint32_t trackable(const struct row *row, const char *prefix, double unit)
{
	enum column column = *row->cells[REQ_TRES] ? REQ_TRES : ALLOC_TRES;
	double sum = 0, value;

	for (const char *entry = row->cells[column]; *entry; entry += *entry == ',') {
		const char *end = entry + strcspn(entry, ",");
		const char *equals = memchr(entry, '=', (size_t)(end - entry));

		if (!equals)
			fail_in(row, column, "a list like cpu=4,mem=8G");
		if (starts_with(entry, prefix)) {
			if (parse_scaled(equals + 1, unit, &value) != end)
				fail_in(row, column, "a list like cpu=4,mem=8G");
			sum += value / unit;
		}
		entry = end;
	}
	return rounded_up(row, column, sum);
}

static void parse_memory(struct request *request, const struct row *row)
{
	const double megabyte = 1024 * 1024;
	double bytes;
	const char *per = parse_scaled(row->cells[REQ_MEM], megabyte, &bytes);
	uint32_t megabytes = rounded_up(row, REQ_MEM, bytes / megabyte);

	/* Up to Slurm 20.11 a letter says per what. Since then it is the whole job's. */
	if (is_one_of(per, "c")) {
		request->megabytes_per_cpu = megabytes;
	} else if (is_one_of(per, "n")) {
		request->megabytes_per_node = megabytes;
	} else if (*per && *per != '?') {
		fail_in(row, REQ_MEM, "an amount like 4G");
	} else {
		if (!megabytes)
			megabytes = trackable(row, "mem=", megabyte);
		if (request->nodes)
			request->megabytes_per_node = megabytes / request->nodes;
		else if (request->tasks)
			request->megabytes_per_cpu = megabytes / request->tasks;
	}
}

/* Reads [days-][hours:]minutes:seconds. */
static double clock_seconds(const struct row *row, enum column column)
{
	const char *text = row->cells[column];
	double days = 0, seconds = 0;
	int parts = 0;
	char *end;

	while (isdigit((unsigned char)*text)) {
		double number = (double)strtoul(text, &end, 10);

		if (*end == '-' && text == row->cells[column]) {
			days = number;
		} else {
			seconds = 60 * seconds + number;
			parts++;
			if (!*end && (parts == 3 || (parts == 2 && days == 0)))
				return 86400 * days + seconds;
			if (*end != ':')
				break;
		}
		text = end + 1;
	}
	fail_in(row, column, "a time like 1-12:00:00");
}

static uint32_t parse_minutes(const struct row *row)
{
	for (enum column column = TIMELIMIT; column <= ELAPSED_RAW; column++) {
		const char *cell = row->cells[column];
		double seconds;

		if (!*cell || is_one_of(cell, "UNLIMITED Partition_Limit INVALID"))
			continue;
		if (column == TIMELIMIT || column == ELAPSED)
			seconds = clock_seconds(row, column);
		else
			seconds = (column == TIMELIMIT_RAW ? 60.0 : 1.0) *
				  first_count(row, column, column);
		if (seconds > 0)
			return rounded_up(row, column, seconds / 60);
	}
	return 0;
}

static bool is_job(const struct row *row)
{
	for (enum column column = 0; column < COLUMNS; column++)
		if (is_one_of(row->cells[column], column_names[column]))
			return false;
	/* Such as a row of totals. */
	for (enum column column = JOB_ID; column <= JOB_ID_RAW; column++)
		if (*row->cells[column] && !strpbrk(row->cells[column], "0123456789"))
			fail_in(row, column, "the id of a job");
	return !strchr(row->cells[JOB_ID], '.') && !strchr(row->cells[JOB_ID_RAW], '.');
}

bool sacct_parse_job(struct job *job, const struct sacct_header *header, char *text,
		     struct place place)
{
	struct request *request = &job->request;
	struct row row = { .place = place };

	split_row(&row, header, text);
	if (!is_job(&row))
		return false;

	request->tasks = first_count(&row, REQ_CPUS, ALLOC_CPUS);
	if (!request->tasks)
		request->tasks = trackable(&row, "cpu=", 1);
	request->nodes = first_count(&row, NNODES, REQ_NODES);
	if (!request->nodes)
		request->nodes = trackable(&row, "node=", 1);
	if (request->tasks && request->tasks < request->nodes)
		request->tasks = request->nodes;
	request->gpus = trackable(&row, "gres/gpu=", 1);
	if (!request->gpus)
		request->gpus = trackable(&row, "gres/gpu:", 1);
	parse_memory(request, &row);
	job->minutes = parse_minutes(&row);
	return true;
}
