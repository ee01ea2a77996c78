/* SPDX-License-Identifier: GPL-2.0-or-later */
/* berth block's actions for operators. */
#ifndef BERTH_CLI_BLOCK_OPERATE_H
#define BERTH_CLI_BLOCK_OPERATE_H

#include "cli/block/model.h"
#include "cli/block/options.h"

/* Has slurmctld carry out the action, and prints which jobs it ends; or exits with a message. */
void operate(const struct block_model *model, const char *action,
	     const struct block_options *options);

#endif
