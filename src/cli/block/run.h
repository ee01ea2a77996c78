/* SPDX-License-Identifier: GPL-2.0-or-later */
/* berth block run. */
#ifndef BERTH_CLI_BLOCK_RUN_H
#define BERTH_CLI_BLOCK_RUN_H

#include "cli/block/launch.h"
#include "cli/block/options.h"

/* Waits for a free box of the job's block, and becomes srun on it; or exits with a message. */
_Noreturn void run_step(const struct block_model *model, const struct block_options *options,
			const struct launch *launch);

#endif
