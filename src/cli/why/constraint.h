/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the expressions of --constraint, such as "(a100|h100)&ib". */
#ifndef BERTH_CLI_WHY_CONSTRAINT_H
#define BERTH_CLI_WHY_CONSTRAINT_H

#include <stdbool.h>

/* `features` is a node's, with commas between. Either may be NULL. */
bool meets_constraint(const char *features, const char *constraint);

#endif
