/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Traces a controller's refusal to start back to a line of the site's files. */
#ifndef BERTH_CLI_TRY_BLAME_H
#define BERTH_CLI_TRY_BLAME_H

#include "cli/try/setup.h"

/* Exits with the file, line and cause. `errors` is what controller_wait() returned. */
_Noreturn void blame_site(struct setup setup, const char *errors);

#endif
