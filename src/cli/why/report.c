/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/report.h"

#include <stdlib.h>
#include <string.h>

void print_json(json_t *value)
{
	json_dumpf(allocated(value), stdout, 0);
	putchar('\n');
	json_decref(value);
}

/* The text may be NULL. */
static json_t *pieces_of(const char *text, const char *separator)
{
	json_t *pieces = allocated(json_array());
	char *copy = copy_text(text);

	for (char *rest = copy, *piece; (piece = strsep(&rest, separator));)
		json_array_append_new(pieces, json_text(piece));
	free(copy);
	return pieces;
}

static json_t *number_or_null(json_int_t number)
{
	return number ? json_integer(number) : json_null();
}

void report_begin(struct report *report)
{
	report->suggestions = allocated(json_array());
	if (report->as_json)
		capture_begin(&report->capture);
}

void report_suggestion(struct report *report, const struct suggestion *suggestion)
{
	say("%s", suggestion->sentence);
	json_array_append_new(
		report->suggestions,
		json_pack("{ss so so so so}", "verdict", verdict_name(suggestion->verdict), "with",
			  pieces_of(suggestion->with, " "), "without",
			  pieces_of(suggestion->without, " "), "command",
			  json_text(suggestion->command), "text", json_text(suggestion->sentence)));
}

void report_end(struct report *report)
{
	if (!report->as_json)
		return;

	char *text = capture_end(&report->capture);

	print_json(json_pack(
		"{ss ss so so so so so}", "verdict", verdict_name(report->finding.verdict), "cause",
		cause_name(report->finding.cause), "job_id", number_or_null(report->job_id),
		"partition", json_text(report->partition), "expected_start",
		number_or_null(report->finding.start), "text", pieces_of(text, "\n"), "suggestions",
		report->suggestions));
	free(text);
}
