/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A site's configuration, cut down to what concerns scheduling and is safe to run. */
#ifndef BERTH_CLI_TRY_SITE_H
#define BERTH_CLI_TRY_SITE_H

#include "cli/slurm_conf.h"

#define TOPOLOGY_YAML "topology.yaml"
#define EXAMPLE_NAME "the built-in example"
#define MAX_NODES 65533 /* Slurm's own limit */

struct site {
	const char *name;
	struct conf conf; /* holds allowed keys only */
	char *left_out;	  /* the other keys, with spaces between; NULL if none */
	const char **notes;
	size_t nnotes;
	char *topology_yaml;	    /* its path; NULL if there is none that this Slurm would read */
	char *plugin_dir;	    /* PluginDir less Berth's folders, or NULL; only ever shown */
	char *scheduler_parameters; /* all of the site's; may be empty */
	unsigned long max_job_count;
	char *other_select_type;  /* NULL if the site runs select/cons_tres */
	char *new_select_options; /* NULL if its SelectTypeParameters suit select/cons_tres */
	bool whole_nodes;	  /* its SelectType gives every job whole nodes */
};

/* A NULL path stands for the built-in example. */
void site_load(struct site *site, const char *path);

/* Adds the lines of the built-in example. */
void example_read(struct conf *conf);

/* The number of names in a host list, or 0 if it is malformed. */
size_t count_hosts(const char *hosts);

#endif
