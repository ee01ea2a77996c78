/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm seldom names the line at fault. So this looks for the shortest beginning of the site's
 * statements that makes the controller fail with the same last words.
 */
#include "cli/try/blame.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "cli/try/controller.h"

static const char *last_line(const char *text)
{
	const char *newline = strrchr(text, '\n');

	return newline ? newline + 1 : text;
}

static bool fails_alike(struct setup setup, size_t nstatements, const char *errors)
{
	struct controller controller;
	char *found;
	bool alike;

	setup.nstatements = nstatements;
	controller_start(&controller, &setup);
	found = controller_wait(&controller);
	controller_end(&controller);
	if (!found)
		return false;
	alike = strcmp(last_line(found), last_line(errors)) == 0;
	free(found);
	return alike;
}

/* Slurm follows the real complaint with these. */
static bool is_summary(const char *error)
{
	return strstr(error, "Unable to process") || strstr(error, "Parse error in file");
}

/* The last error that says something, without the private folder's name. Earlier ones are
 * logged by good starts too. */
static char *cause_of(const char *errors, const char *folder)
{
	char *copy = format_text("%s", errors), *rest = copy, *cause;
	const char *telling = last_line(errors), *path;

	for (const char *line; (line = strsep(&rest, "\n"));)
		if (!is_summary(line))
			telling = line;
	path = strstr(telling, folder);
	cause = path ? format_text("%.*s%s", (int)(path - telling), telling,
				   path + strlen(folder) + strlen(SETUP_FOLDER "/"))
		     : format_text("%s", telling);
	free(copy);
	return cause;
}

void blame_site(struct setup setup, const char *errors)
{
	size_t too_few = 0, enough = setup.nstatements;

	setup.topology_yaml = NULL;
	if (setup.site->topology_yaml && !fails_alike(setup, enough, errors))
		fail_at((struct place){ .path = setup.site->topology_yaml },
			"slurmctld refuses this file: %s", cause_of(errors, setup.sandbox->folder));
	if (fails_alike(setup, 0, errors))
		errx(EXIT_FAILURE,
		     "slurmctld does not start, even without the site's settings:\n%s", errors);
	while (enough - too_few > 1) {
		size_t middle = too_few + (enough - too_few) / 2;

		if (fails_alike(setup, middle, errors))
			enough = middle;
		else
			too_few = middle;
	}
	fail_at(setup.site->conf.statements[enough - 1].place, "slurmctld refuses this line: %s",
		cause_of(errors, setup.sandbox->folder));
}
