/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Words for a wait for a block. */
#ifndef BERTH_CLI_WHY_TORUS_H
#define BERTH_CLI_WHY_TORUS_H

#include "cli/why/trial.h"

enum block_outcome {
	NO_BLOCK_NEEDED,
	BLOCK_FREE,
	BLOCK_LATER,
	BLOCK_NEVER,
};

/* Under the torus plugin: asks for whole nodes, or for a small job's share of memory. */
void fit_request_to_torus(struct job_trial *trial);

/* Under the torus plugin: says what keeps the job from a block, if anything does. */
enum block_outcome tell_block(const struct job_trial *trial);

#endif
