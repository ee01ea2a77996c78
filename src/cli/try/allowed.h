/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The only parts of a site's configuration that reach the private controller. */
#ifndef BERTH_CLI_TRY_ALLOWED_H
#define BERTH_CLI_TRY_ALLOWED_H

#include "cli/slurm_conf.h"

/* Removes every other setting, and adds its key to the list *left_out. */
void keep_allowed_settings(struct conf *conf, char **left_out);

/* Whether it is one of slurm.conf's own keys that are kept. */
bool is_allowed_global_key(const char *key);

/* What stands before the = of a setting. The caller frees it. */
char *key_of(const char *text);

/* SchedulerParameters less those with these names, which have spaces between. The caller frees. */
char *without_parameters(const char *parameters, const char *names);

/* Likewise, less those that the replay cannot follow. */
char *allowed_scheduler_parameters(const char *parameters);

/* Whether they limit backfill by user or association, which the replay cannot follow. */
bool has_user_limits(const char *parameters);

#endif
