/* SPDX-License-Identifier: GPL-2.0-or-later */
/* berth block list. */
#ifndef BERTH_CLI_BLOCK_LIST_H
#define BERTH_CLI_BLOCK_LIST_H

#include "cli/block/model.h"

/* Prints the blocks that exist, and the broken cables. */
void list_blocks(const struct block_model *model);

#endif
