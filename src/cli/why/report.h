/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gathers an answer, for --json. Its sentences are those that say() prints meanwhile. */
#ifndef BERTH_CLI_WHY_REPORT_H
#define BERTH_CLI_WHY_REPORT_H

#include <jansson.h>

#include "cli/json_text.h"
#include "cli/why/capture.h"
#include "cli/why/finding.h"

struct report {
	bool as_json;
	struct finding finding;
	const char *job_name;  /* as typed; NULL for none */
	uint32_t job_id;       /* 0 for none */
	const char *partition; /* or NULL */
	json_t *suggestions;
	struct capture capture;
};

/* Given `as_json`, and zeros. The report must stay where it is. */
void report_begin(struct report *report);

/* Options to give, in place of any of the same name, and options to leave out; with spaces between.
 */
struct suggestion {
	const char *with, *without; /* either may be NULL */
	const char *command; /* in their place, for a change to the waiting job itself; or NULL */
	enum verdict verdict;
	const char *sentence;
};

/* Says the sentence, and notes the rest. */
void report_suggestion(struct report *report, const struct suggestion *suggestion);

/* Prints the JSON, if that was asked for. */
void report_end(struct report *report);

/* Prints it on one line, and frees it. */
void print_json(json_t *value);

#endif
