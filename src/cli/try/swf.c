/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <stdlib.h>
#include <string.h>

#include "cli/try/log_formats.h"

/* Numbered from 1, as the format's definition does. */
enum field {
	SUBMIT_SECONDS = 2,
	RUN_SECONDS = 4,
	USED_PROCESSORS = 5,
	ASKED_PROCESSORS = 8,
	ASKED_SECONDS = 9,
	ASKED_KILOBYTES_PER_PROCESSOR = 10,
	STATUS = 11,
	FIELDS = 18,
};

#define CANCELLED 5 /* a status */

struct record {
	double fields[FIELDS + 1];
	struct place place;
};

/* The field in larger units, rounded up. The format's -1, "unknown", becomes 0. */
static uint32_t amount(const struct record *record, enum field field, double unit)
{
	double value = record->fields[field] / unit;
	uint32_t whole;

	if (value <= 0)
		return 0;
	if (!(value < INT32_MAX))
		fail_at(record->place, "field %d is too large", field);
	whole = (uint32_t)value;
	return whole + (whole < value);
}

enum entry swf_parse_job(struct job *job, char *text, struct place place)
{
	struct record record = { .place = place };
	struct job_size *size = &job->request.size;
	char *rest, *end;
	int count = 0;

	for (char *word = strtok_r(text, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest)) {
		double value = strtod(word, &end);

		count++;
		if (*end)
			fail_at(place,
				"field %d of a Standard Workload Format line is '%s', not a number",
				count, word);
		if (count <= FIELDS)
			record.fields[count] = value;
	}
	if (count != FIELDS)
		fail_at(place, "a Standard Workload Format line has %d fields, and this has %d",
			FIELDS, count);

	size->tasks = amount(&record, ASKED_PROCESSORS, 1);
	if (!size->tasks)
		size->tasks = amount(&record, USED_PROCESSORS, 1);
	size->minutes = amount(&record, ASKED_SECONDS, 60);
	size->megabytes_per_cpu = amount(&record, ASKED_KILOBYTES_PER_PROCESSOR, 1024);
	if (record.fields[SUBMIT_SECONDS] >= 0)
		job->submit = amount(&record, SUBMIT_SECONDS, 1);
	job->run_seconds = amount(&record, RUN_SECONDS, 1);
	if (!job->run_seconds && record.fields[STATUS] == CANCELLED)
		return JOB_THAT_NEVER_RAN;
	if (record.fields[RUN_SECONDS] == 0)
		job->run_seconds = 1;
	return JOB_THAT_RAN;
}
