/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The settings of the third column: deep backfill, and the admin's own ideas. */
#ifndef BERTH_CLI_TRY_TUNING_H
#define BERTH_CLI_TRY_TUNING_H

#include "cli/try/jobs.h"
#include "cli/try/site.h"

struct tuning {
	char **wishes; /* from --set */
	size_t nwishes;
	char *parameters;	  /* the site's SchedulerParameters, changed */
	struct setting *settings; /* other keys of slurm.conf */
	size_t nsettings;
	char *changes; /* every setting that it makes, with spaces between */
};

/* Takes the value of a --set, or exits with a message. */
void tuning_add_wish(struct tuning *tuning, const char *text);

/* Works out the settings, and applies the wishes over them. */
void tuning_plan(struct tuning *tuning, const struct site *site, const struct jobs *jobs);

/* As lines for slurm.conf. The caller frees them. */
char *tuning_lines(const struct tuning *tuning);

#endif
