/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns a box and the user's options into srun's command line. Failures exit with a message. */
#ifndef BERTH_CLI_BLOCK_LAUNCH_H
#define BERTH_CLI_BLOCK_LAUNCH_H

#include <berth/layout.h>

#include "cli/block/step_box.h"
#include "torus/alloc/srun_options.h"

/* What the user asks of srun. The counts are 0 if they were not given. */
struct launch {
	char **words; /* the options, up to a NULL */
	char **command;
	struct berth_srun_options options;
	uint32_t tasks, tasks_per_node, cpus_per_task;
	struct berth_distribution distribution;
	bool whole_nodes; /* srun can be asked for nodes that Slurm gives to no other step */
};

/* Reads "[SRUN_OPTIONS] -- COMMAND", and puts a NULL in place of the dashes. */
struct launch read_launch(char **words);

/* Lays out the tasks and sets the environment. Returns srun's arguments: first the comment. */
char **prepare_srun(const struct launch *launch, const struct box_search *search,
		    const struct step_box *box, const char *token);

#endif
