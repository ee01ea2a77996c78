/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The private slurmctld. One runs at a time; if it dies in service, so does this process. */
#ifndef BERTH_CLI_TRY_CONTROLLER_H
#define BERTH_CLI_TRY_CONTROLLER_H

#include "cli/try/setup.h"

/* Returns NULL once it is in service. If it will not start, returns its errors, one a line,
 * which the caller frees. */
char *controller_start(const struct setup *setup);

/* The first lets it save its state. */
void controller_stop(void);
void controller_kill(void);

/* The path of the library of this name that it has loaded, or NULL. The caller frees it. */
char *controller_library(const char *name);

/* The errors that it has logged since the last call, one a line, or NULL. The caller frees them. */
char *controller_new_errors(void);

#endif
