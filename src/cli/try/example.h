/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cluster that is tried when the user names none. */
#ifndef BERTH_CLI_TRY_EXAMPLE_H
#define BERTH_CLI_TRY_EXAMPLE_H

#include "cli/slurm_conf.h"

#define EXAMPLE_NAME "the built-in example"

void example_read(struct conf *conf);

#endif
