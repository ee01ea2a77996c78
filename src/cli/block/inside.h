/* SPDX-License-Identifier: GPL-2.0-or-later */
/* berth block box and steps. Failures exit with a message. */
#ifndef BERTH_CLI_BLOCK_INSIDE_H
#define BERTH_CLI_BLOCK_INSIDE_H

#include "cli/block/model.h"
#include "cli/block/options.h"

/* Prints the nodes of a free box: inside the job if one is named, else in the machine. */
void print_box(const struct block_model *model, const struct block_options *options);

/* Prints the cnodes and CPUs that steps of the given sizes would have in the job. */
void print_steps(const struct block_model *model, const struct block_options *options);

#endif
