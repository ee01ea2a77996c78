/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/job_log.h"

#include <errno.h>
#include <string.h>

#include "cli/lines.h"
#include "cli/try/sacct.h"
#include "cli/try/swf.h"

/* Passes over empty rows and comments. A job's name may begin as a comment does. */
static char *next_entry(struct lines *lines, bool name_is_first)
{
	for (char *text; (text = lines_next(lines));) {
		text = trim(text);
		if (!text[strspn(text, "| \t")])
			continue;
		if (!strchr(";#", *text) || (name_is_first && strchr(text, '|')))
			return text;
	}
	return NULL;
}

void job_log_read(const char *path, struct jobs *jobs, struct tally *skipped)
{
	struct place whole_file = { .path = path };
	struct sacct_header header;
	struct lines lines;
	bool is_sacct, name_is_first = false;
	char *text;

	if (!lines_open(&lines, path))
		fail_at(whole_file, "%s", strerror(errno));
	text = next_entry(&lines, false);
	is_sacct = text && (strchr(text, '|') || !strchr("0123456789", *text));
	if (is_sacct) {
		sacct_parse_header(&header, text, lines.place);
		name_is_first = header.name_column == 0;
		text = next_entry(&lines, name_is_first);
	}

	for (; text; text = next_entry(&lines, name_is_first)) {
		struct job job = { 0 };

		if (!is_sacct)
			swf_parse_job(&job, text, lines.place);
		else if (!sacct_parse_job(&job, &header, text, lines.place))
			continue;

		if (!job.request.tasks && !job.request.nodes)
			tally_add(skipped, "No processors in the log", 1);
		else if (jobs->count == MAX_LOG_JOBS)
			tally_add(skipped, OUT_OF_TIME, 1);
		else
			*APPEND(jobs->list, jobs->count) = job;
	}
	lines_close(&lines);
	if (jobs->count == 0)
		fail_at(whole_file, "there is no job that asks for a processor");
}
