/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/job_log.h"

#include <errno.h>
#include <string.h>

#include "cli/lines.h"
#include "cli/try/log_formats.h"

/* Passes over empty rows and comments. A row of a table may begin as a comment does. */
static char *next_entry(struct lines *lines, const struct sacct_table *table)
{
	for (char *text; (text = lines_next(lines));) {
		char first = text[strspn(text, " \t")];

		if (!text[strspn(text, SACCT_DELIMITERS " ")])
			continue;
		if (!strchr(";#", first) || (table && sacct_could_be_row(table, text)))
			return text;
	}
	return NULL;
}

static bool is_swf(const char *text)
{
	return strchr("0123456789", text[strspn(text, " \t")]) && !strpbrk(text, "|,;");
}

void job_log_read(const char *path, struct jobs *jobs, struct texts *texts, struct tally *skipped)
{
	struct place whole_file = { .path = path };
	struct sacct_table sacct, *table = NULL;
	struct lines lines;
	char *text;

	if (!lines_open(&lines, path))
		fail_at(whole_file, "%s", strerror(errno));
	text = next_entry(&lines, NULL);
	if (text && !is_swf(text)) {
		table = &sacct;
		sacct_read_header(table, text, &lines);
		text = next_entry(&lines, table);
	}

	for (; text; text = next_entry(&lines, table)) {
		struct job job = { .submit = UNKNOWN_TIME, .order = jobs->count };
		enum entry entry = table ? sacct_parse_job(&job, texts, table, text, lines.place)
					 : swf_parse_job(&job, text, lines.place);

		if (entry == NOT_A_JOB)
			continue;
		if (entry == JOB_THAT_NEVER_RAN)
			tally_add(skipped, "Never ran", 1);
		else if (!job.request.size.tasks && !job.request.size.nodes)
			tally_add(skipped, "No processors in the log", 1);
		else if (jobs->count == MAX_LOG_JOBS)
			fail_at(lines.place, "there are more than %d jobs; take a shorter stretch",
				MAX_LOG_JOBS);
		else
			*APPEND(jobs->list, jobs->count) = job;
	}
	lines_close(&lines);
	if (table)
		sacct_table_free(table);
	if (jobs->count == 0)
		fail_at(whole_file, "there is no job that ran and asked for a processor");
}
