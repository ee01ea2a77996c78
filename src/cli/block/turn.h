/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Lets one `berth block run` of a job at a time choose a box, from its look at the steps until its
 * own step is among them. A turn ends with its process. Failures exit with a message.
 */
#ifndef BERTH_CLI_BLOCK_TURN_H
#define BERTH_CLI_BLOCK_TURN_H

#include <stdint.h>

/* Pipes to a step that takes nothing, and ends when its input is closed. */
struct idle_step {
	int input, output;
};

struct turn {
	uint32_t job;
	char token[40];		 /* of this process alone, for the comments of its steps */
	int lock;		 /* among processes on this host; or -1 */
	struct idle_step ticket; /* among all hosts; its input is -1 if there is none */
};

/* Waits for the user's other processes on this host, if the lock can be had. */
void turn_take(struct turn *turn, uint32_t job);

/* Waits for those on all hosts too. That takes a step of its own. */
void turn_widen(struct turn *turn);

/* Ends it at once. */
void turn_end(struct turn *turn);

/* Leaves it to a helper, which ends it once a step with srun's --comment holds the box. */
void turn_end_at_launch(struct turn *turn, const char *comment);

#endif
