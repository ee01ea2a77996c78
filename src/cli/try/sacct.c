/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the cells of a row of sacct's mean. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "cli/live/gres_text.h"
#include "cli/try/log_formats.h"

#define TYPED_GPUS "gres/gpu:"
#define LAST_DATE 253402300799 /* the end of the year 9999 */

static _Noreturn void fail_in(const struct sacct_row *row, enum sacct_column column,
			      const char *expected)
{
	fail_at(row->place, "%s is '%s', not %s", sacct_column_name(column), row->cells[column],
		expected);
}

static uint32_t rounded_up(const struct sacct_row *row, enum sacct_column column, double value)
{
	uint32_t whole;

	if (!(value < INT32_MAX))
		fail_at(row->place, "%s is too large", sacct_column_name(column));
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

static uint32_t first_count(const struct sacct_row *row, enum sacct_column first,
			    enum sacct_column last)
{
	for (enum sacct_column column = first; column <= last; column++) {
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

static enum sacct_column tres_column(const struct sacct_row *row)
{
	return *row->cells[REQ_TRES] ? REQ_TRES : ALLOC_TRES;
}

/* The sum of the entries that start with `prefix`, in a list like cpu=4,mem=8G,gres/gpu=1. */
static uint32_t trackable(const struct sacct_row *row, enum sacct_column column, const char *prefix,
			  double unit)
{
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

static void parse_memory(struct job_size *size, const struct sacct_row *row)
{
	const double megabyte = 1024 * 1024;
	double bytes;
	const char *per = parse_scaled(row->cells[REQ_MEM], megabyte, &bytes);
	uint32_t megabytes = rounded_up(row, REQ_MEM, bytes / megabyte);

	/* Up to Slurm 20.11 a letter says per what. Since then it is the whole job's. */
	if (is_one_of(per, "c")) {
		size->megabytes_per_cpu = megabytes;
	} else if (is_one_of(per, "n")) {
		size->megabytes_per_node = megabytes;
	} else if (*per && *per != '?') {
		fail_in(row, REQ_MEM, "an amount like 4G");
	} else {
		if (!megabytes)
			megabytes = trackable(row, tres_column(row), "mem=", megabyte);
		if (size->nodes)
			size->megabytes_per_node = megabytes / size->nodes;
		else if (size->tasks)
			size->megabytes_per_cpu = megabytes / size->tasks;
	}
}

/* Reads [days-][hours:]minutes:seconds. */
static double clock_seconds(const struct sacct_row *row, enum sacct_column column)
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

static uint32_t parse_minutes(const struct sacct_row *row)
{
	for (enum sacct_column column = TIMELIMIT; column <= TIMELIMIT_RAW; column++) {
		const char *cell = row->cells[column];

		if (is_one_of(cell, "UNLIMITED INVALID") || starts_with(cell, "Partition"))
			return NO_TIME_LIMIT;
		if (*cell && column == TIMELIMIT)
			return rounded_up(row, column, clock_seconds(row, column) / 60);
	}
	return first_count(row, TIMELIMIT_RAW, TIMELIMIT_RAW);
}

/* Dates are taken as they stand, since a log does not name its time zone. */
static int64_t parse_date(const struct sacct_row *row, enum sacct_column column)
{
	static const char *const formats[] = { "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S",
					       "%Y-%m-%d %H:%M" };
	const char *cell = row->cells[column], *rest;

	if (!*cell || is_one_of(cell, "Unknown None"))
		return UNKNOWN_TIME;
	if (!cell[strspn(cell, "0123456789")] && strtod(cell, NULL) <= LAST_DATE)
		return strtoll(cell, NULL, 10);
	for (size_t i = 0; i < COUNT_OF(formats); i++) {
		struct tm parts = { 0 };

		rest = strptime(cell, formats[i], &parts);
		if (rest && !*rest && parts.tm_year >= 70)
			return timegm(&parts);
	}
	fail_in(row, column, "a date like 2025-01-31T14:00:00; is SLURM_TIME_FORMAT set?");
}

static int64_t parse_run_seconds(const struct sacct_row *row)
{
	int64_t start = parse_date(row, START), end = parse_date(row, END);

	if (*row->cells[ELAPSED])
		return rounded_up(row, ELAPSED, clock_seconds(row, ELAPSED));
	if (*row->cells[ELAPSED_RAW])
		return first_count(row, ELAPSED_RAW, ELAPSED_RAW);
	if (start == UNKNOWN_TIME || end < start)
		return UNKNOWN_TIME;
	return rounded_up(row, END, (double)(end - start));
}

/* Returns false if the job never ran. */
static bool parse_times(struct job *job, const struct sacct_row *row)
{
	int64_t run_seconds = parse_run_seconds(row);
	const char *state = row->cells[STATE];

	for (enum sacct_column column = ELIGIBLE; column <= START; column++)
		if (job->submit == UNKNOWN_TIME)
			job->submit = parse_date(row, column);
	job->start = MAX(0, parse_date(row, START));
	if (run_seconds != UNKNOWN_TIME)
		job->run_seconds = run_seconds ? (uint32_t)run_seconds : 1;
	job->request.size.minutes = parse_minutes(row);
	return !is_one_of(row->cells[START], "Unknown None") && !starts_with(state, "PENDING") &&
	       !(run_seconds == 0 && starts_with(state, "CANCELLED"));
}

/* A list like cpu=4,gres/gpu=2,gres/gpu:a100=2. A job with several types is taken to want any. */
static void parse_gpu_tres(struct request *request, struct texts *texts,
			   const struct sacct_row *row)
{
	enum sacct_column column = tres_column(row);
	const char *typed = strcasestr(row->cells[column], TYPED_GPUS);

	request->size.gpus = trackable(row, column, "gres/gpu=", 1);
	if (!request->size.gpus)
		request->size.gpus = trackable(row, column, TYPED_GPUS, 1);
	/* AllocTRES gives the type that the job got, whether or not it asked for one. */
	if (typed && column == REQ_TRES && !strcasestr(typed + 1, TYPED_GPUS)) {
		const char *name = typed + strlen(TYPED_GPUS);
		char *type = allocated(strndup(name, strcspn(name, "=")));

		request->gpu_type = shared_text(texts, type);
		free(type);
	}
}

/* Up to Slurm 20.02: ReqGRES is like gpu:v100:2 or PER_JOB:gpu:4, and AllocGRES is a total. */
static void parse_gres(struct request *request, struct texts *texts, const struct sacct_row *row,
		       enum sacct_column column)
{
	const char *list = row->cells[column];

	while (*(list += strspn(list, ","))) {
		uint32_t times = column == REQ_GRES ? request->size.nodes : 1;
		struct gres_item item;

		if (starts_with(list, "PER_TASK:") || starts_with(list, "PER_SOCKET:"))
			return; /* a log lacks those counts; AllocGRES may tell */
		if (starts_with(list, "PER_JOB:"))
			times = 1;
		if (starts_with(list, "PER_JOB:") || starts_with(list, "PER_NODE:"))
			list = strchr(list, ':') + 1;
		/* Some releases wrote the number that Slurm makes of the name. */
		if (!next_gres(&list, &item) || !is_one_of(item.name, "gpu 7696487") || !item.count)
			continue;
		if (column == REQ_GRES)
			request->gpu_type =
				request->size.gpus ? NULL : shared_text(texts, item.type);
		request->size.gpus = rounded_up(
			row, column, request->size.gpus + (double)item.count * (times ? times : 1));
	}
}

static void parse_gpus(struct request *request, struct texts *texts, const struct sacct_row *row)
{
	const char *asked = row->cells[REQ_GRES];

	parse_gpu_tres(request, texts, row);
	for (enum sacct_column column = REQ_GRES; column <= ALLOC_GRES; column++)
		if (!request->size.gpus)
			parse_gres(request, texts, row, column);
	if (!request->size.gpus)
		request->size.gpus = trackable(row, ALLOC_TRES, "gres/gpu=", 1);
	if (!request->size.gpus && (strstr(asked, "TASK:gpu") || strstr(asked, "SOCKET:gpu")))
		fail_in(row, REQ_GRES, "a count of the job's GPUs; add the column AllocGRES");
}

static void parse_size(struct job *job, const struct sacct_row *row)
{
	struct job_size *size = &job->request.size;

	size->tasks = first_count(row, REQ_CPUS, REQ_CPUS);
	if (!size->tasks)
		size->tasks = trackable(row, REQ_TRES, "cpu=", 1);
	job->allocated_cpus = first_count(row, NCPUS, ALLOC_CPUS);
	if (!job->allocated_cpus)
		job->allocated_cpus = trackable(row, ALLOC_TRES, "cpu=", 1);
	if (!size->tasks)
		size->tasks = job->allocated_cpus;
	size->nodes = first_count(row, NNODES, REQ_NODES);
	if (!size->nodes)
		size->nodes = trackable(row, tres_column(row), "node=", 1);
	if (size->tasks && size->tasks < size->nodes)
		size->tasks = size->nodes;
	size->exclusive = is_one_of(row->cells[EXCLUSIVE], "NODE TOPO YES TRUE 1");
	parse_memory(size, row);
}

static bool is_step(const struct sacct_row *row, enum sacct_column column)
{
	const char *id = row->cells[column];

	/* Such as a row of totals. */
	if (*id && !strpbrk(id, "0123456789"))
		fail_in(row, column, "the id of a job");
	/* A fixed width may have cut the dot off. A step has no partition. */
	return strchr(id, '.') || (*id && id[strlen(id) - 1] == '+' && !*row->cells[PARTITION]);
}

enum entry sacct_parse_job(struct job *job, struct texts *texts, const struct sacct_table *table,
			   char *text, struct place place)
{
	struct sacct_row row = { .place = place };

	if (!sacct_split_row(&row, table, text) || is_step(&row, JOB_ID) ||
	    is_step(&row, JOB_ID_RAW))
		return NOT_A_JOB;
	parse_size(job, &row);
	parse_gpus(&job->request, texts, &row);
	job->request.partition = shared_text(texts, row.cells[PARTITION]);
	job->request.constraint = shared_text(texts, row.cells[CONSTRAINTS]);
	return parse_times(job, &row) ? JOB_THAT_RAN : JOB_THAT_NEVER_RAN;
}
