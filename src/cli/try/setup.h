/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes the configuration files of a private controller and of its client. */
#ifndef BERTH_CLI_TRY_SETUP_H
#define BERTH_CLI_TRY_SETUP_H

#include "cli/try/sandbox.h"
#include "cli/try/site.h"

#define BACKFILL_SECONDS 15 /* a longer cycle is cut short */

enum stage {
	SCREENING,  /* tests each job as it comes, and starts none */
	QUEUEING,   /* partitions are down, so it takes jobs quickly, without a test */
	SCHEDULING, /* partitions begin down, and the schedulers run */
};

struct setup {
	const struct sandbox *sandbox;
	const struct site *site;
	size_t nstatements;	   /* how many of the site's to use */
	const char *topology_yaml; /* the site's, or NULL to go without */
	const char *plugin_dir;	   /* NULL for Slurm's default */
	const char *state;	   /* names the saved state; a new name starts afresh */
	enum stage stage;
	int backfill_interval; /* seconds before the first cycle, when SCHEDULING */
};

/* Both write into the sandbox, and return the path of the main file. The caller frees it. */
char *write_controller_conf(const struct setup *setup);
char *write_client_conf(const struct sandbox *sandbox);

#endif
