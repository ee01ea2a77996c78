/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The only parts of a site's configuration that reach the private controller. */
#ifndef BERTH_CLI_TRY_ALLOWED_H
#define BERTH_CLI_TRY_ALLOWED_H

#include "cli/slurm_conf.h"

/* Removes every other setting, and adds its key to the list *left_out. */
void keep_allowed_settings(struct conf *conf, char **left_out);

/* Those of a site's SchedulerParameters that are allowed, or NULL. The caller frees them. */
char *allowed_scheduler_parameters(const char *parameters);

#endif
