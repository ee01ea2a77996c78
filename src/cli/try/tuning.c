/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/tuning.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/commands.h"
#include "cli/text.h"
#include "cli/try/allowed.h"

/* Slurm's defaults and limits. */
#define DEFAULT_WINDOW_MINUTES 1440
#define MAX_WINDOW_MINUTES 43200
#define MAX_JOBS_TESTED 1000000

#define RESERVED_JOBS 1 /* in each partition */

#define WHOLE_LIST "SchedulerParameters="

/* Slurm passes over a parameter that it does not know, so a slip would look like no effect. */
static const char number_parameters[] =
	"batch_sched_delay bf_interval bf_job_part_count_reserve bf_max_job_part bf_max_job_start "
	"bf_max_job_test bf_min_age_reserve bf_node_space_size bf_resolution bf_topopt_iterations "
	"bf_window bf_window_linear default_queue_depth partition_job_depth preempt_reorder_count "
	"sched_interval sched_max_job_start sched_min_interval";
static const char flag_parameters[] =
	"bf_busy_nodes bf_continue bf_one_resv_per_job bf_running_job_reserve bf_topopt_enable "
	"defer pack_serial_at_end preempt_strict_order preempt_youngest_first spec_cores_first";

static void check_parameter(const char *text)
{
	char *key = key_of(text);
	const char *value = text[strlen(key)] ? text + strlen(key) + 1 : NULL;
	const char *digits = value ? value + (*value == '-') : "";

	if (is_one_of(key, flag_parameters)) {
		if (value)
			refuse(EXIT_USAGE, "--set %s takes no value", key);
	} else if (!is_one_of(key, number_parameters)) {
		refuse(EXIT_USAGE,
		       "--set cannot try '%s'. It takes keys such as SelectTypeParameters, and these "
		       "SchedulerParameters: %s %s",
		       key, number_parameters, flag_parameters);
	} else if (!*digits || digits[strspn(digits, "0123456789")]) {
		refuse(EXIT_USAGE, "--set %s takes a whole number, as in %s=10", key, key);
	}
	free(key);
}

void tuning_add_wish(struct tuning *tuning, const char *text)
{
	char *key = key_of(text), *copy, *rest;
	bool is_key = is_allowed_global_key(key) && !starts_with(text, WHOLE_LIST);

	free(key);
	for (const char *next = text; *next; next++)
		if (!isgraph((unsigned char)*next) || strchr("\"\\#", *next))
			refuse(EXIT_USAGE, "--set '%s' has a blank, a quote, a backslash or a #",
			       text);
	if (is_key && strchr(text, '=')) {
		*APPEND(tuning->wishes, tuning->nwishes) = format_text("%s", text);
		return;
	}
	rest = copy =
		format_text("%s", text + (starts_with(text, WHOLE_LIST) ? strlen(WHOLE_LIST) : 0));
	for (const char *parameter; (parameter = strsep(&rest, ","));) {
		check_parameter(parameter);
		*APPEND(tuning->wishes, tuning->nwishes) = format_text("%s", parameter);
	}
	free(copy);
}

static void replace_in(char **list, const char *key, const char *text)
{
	char *others = without_parameters(*list, key);

	free(*list);
	*list = format_text("%s%s%s", others, *others ? "," : "", text);
	free(others);
}

PRINTF_LIKE(3, 4) static void apply(struct tuning *tuning, char **changed, const char *format, ...)
{
	va_list arguments;
	char *text, *key;

	va_start(arguments, format);
	text = format_arguments(format, arguments);
	va_end(arguments);
	key = key_of(text);
	if (is_allowed_global_key(key)) {
		*APPEND(tuning->settings, tuning->nsettings) =
			(struct setting){ key, format_text("%s", strchr(text, '=') + 1) };
	} else {
		replace_in(&tuning->parameters, key, text);
		replace_in(changed, key, text);
		free(key);
	}
	free(text);
}

static unsigned long sites_value(const struct site *site, const char *key, unsigned long otherwise)
{
	const char *found = strcasestr(site->scheduler_parameters, key);

	return found ? strtoul(found + strlen(key), NULL, 10) : otherwise;
}

void tuning_plan(struct tuning *tuning, const struct site *site, const struct jobs *jobs)
{
	unsigned long depth = MAX(site->max_job_count, sites_value(site, "bf_max_job_test=", 1));
	char *changed = format_text("%s", "");
	uint32_t longest = 0;

	for (size_t i = 0; i < jobs->count; i++)
		longest = MAX(longest, MIN(jobs->list[i].request.size.minutes, MAX_WINDOW_MINUTES));
	tuning->parameters = allowed_scheduler_parameters(site->scheduler_parameters);
	/* No queue is longer than MaxJobCount. */
	apply(tuning, &changed, "bf_max_job_test=%lu", MIN(depth, MAX_JOBS_TESTED));
	apply(tuning, &changed, "bf_job_part_count_reserve=%d", RESERVED_JOBS);
	if (sites_value(site, "bf_max_job_part=", 0))
		apply(tuning, &changed, "bf_max_job_part=%lu", MIN(depth, MAX_JOBS_TESTED) - 1);
	/* The head of the queue gets no reservation beyond the window, and would starve. */
	if (longest > sites_value(site, "bf_window=", DEFAULT_WINDOW_MINUTES))
		apply(tuning, &changed, "bf_window=%u", longest);
	/* Without it, a real cycle is given up when it lets go of its locks and finds a change. */
	if (!strcasestr(site->scheduler_parameters, "bf_continue"))
		apply(tuning, &changed, "bf_continue");
	for (size_t i = 0; i < tuning->nwishes; i++)
		apply(tuning, &changed, "%s", tuning->wishes[i]);

	for (char *comma = changed; (comma = strchr(comma, ','));)
		*comma = ' ';
	tuning->changes = changed;
	for (size_t i = 0; i < tuning->nsettings; i++) {
		append_item(&tuning->changes, " ", tuning->settings[i].key);
		append_item(&tuning->changes, "=", tuning->settings[i].value);
	}
}

char *tuning_lines(const struct tuning *tuning)
{
	char *lines = format_text(WHOLE_LIST "%s", tuning->parameters);

	for (size_t i = 0; i < tuning->nsettings; i++) {
		append_item(&lines, "\n", tuning->settings[i].key);
		append_item(&lines, "=", tuning->settings[i].value);
	}
	return lines;
}
