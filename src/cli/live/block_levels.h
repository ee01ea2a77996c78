/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sizes of blocks, where the controller publishes only their nodes. */
#ifndef BERTH_CLI_LIVE_BLOCK_LEVELS_H
#define BERTH_CLI_LIVE_BLOCK_LEVELS_H

#include "cli/live/live.h"

/* Sizes live->switches, which are blocks, by topology.conf. Warns if it cannot read that. */
void live_read_block_levels(struct live *live);

#endif
