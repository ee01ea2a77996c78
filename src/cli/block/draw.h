/* SPDX-License-Identifier: GPL-2.0-or-later */
/* berth block draw. */
#ifndef BERTH_CLI_BLOCK_DRAW_H
#define BERTH_CLI_BLOCK_DRAW_H

#include "cli/block/model.h"

/* Prints each torus with a letter for each job, and a key. */
void draw_as_text(const struct block_model *model);

/* Writes the same as a picture, or exits with a message. */
void draw_as_svg(const struct block_model *model, const char *path);

#endif
