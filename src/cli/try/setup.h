/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes the files of one private controller. */
#ifndef BERTH_CLI_TRY_SETUP_H
#define BERTH_CLI_TRY_SETUP_H

#include "cli/try/sandbox.h"
#include "cli/try/tuning.h"

#define SETUP_FOLDER "/XXXXXX" /* in the sandbox */

struct setup {
	const struct sandbox *sandbox;
	const struct site *site;
	size_t nstatements;	     /* how many of the site's to use */
	const char *topology_yaml;   /* the site's, or NULL to go without */
	const char *plugin_dir;	     /* NULL for Slurm's default */
	const struct tuning *tuning; /* NULL for the site's own settings */
	struct replay_plan plan;
	struct jobs jobs;
};

/* Returns the new folder that holds them, which the caller frees. */
char *write_setup(const struct setup *setup);

#endif
