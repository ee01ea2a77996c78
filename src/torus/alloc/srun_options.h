/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Picks out of srun's command line the options that bear on a step's box. */
#ifndef BERTH_TORUS_ALLOC_SRUN_OPTIONS_H
#define BERTH_TORUS_ALLOC_SRUN_OPTIONS_H

#include <stdbool.h>

enum berth_srun_option {
	BERTH_SRUN_NODE_COUNT,
	BERTH_SRUN_WHICH_NODES, /* any option that names, excludes or constrains them */
	BERTH_SRUN_TASKS,
	BERTH_SRUN_TASKS_PER_NODE,
	BERTH_SRUN_CPUS_PER_TASK,
	BERTH_SRUN_DISTRIBUTION,
	BERTH_SRUN_MEMORY,
	BERTH_SRUN_EXPORT,
	BERTH_SRUN_JOB,
	BERTH_SRUN_COMMENT,
	BERTH_SRUN_OVERLAP,
	BERTH_SRUN_OVERCOMMIT,
	BERTH_SRUN_EXACT, /* or another that implies it, but for --cpus-per-task */
	BERTH_SRUN_IMMEDIATE,
	BERTH_SRUN_QUIET,
	BERTH_SRUN_OPTIONS,
};

/* Each is NULL if the option was not given, and empty if it has no value. */
struct berth_srun_options {
	const char *values[BERTH_SRUN_OPTIONS];
	const char *command; /* the first word that is no option; or NULL */
};

/*
 * Reads words up to a NULL or the command. A word after an unknown long option is taken for its
 * value, so if it was the command, the command's own options are read too.
 */
struct berth_srun_options berth_srun_options_of(char *const *words);

/*
 * Likewise for a step's submit_line, which is cut up for the values. It has no quotes, so only the
 * step's name, or NULL, tells the command from the rest of a value. False if memory is short.
 */
bool berth_srun_options_in(char *line, const char *step_name, struct berth_srun_options *options);

#endif
