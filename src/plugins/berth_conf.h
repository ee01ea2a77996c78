/* SPDX-License-Identifier: GPL-2.0-or-later */
/* berth.conf, under a plugin that takes nothing from it. */
#ifndef BERTH_PLUGINS_BERTH_CONF_H
#define BERTH_PLUGINS_BERTH_CONF_H

#include "slurm/compat/release.h"

/* Logs the first mistake in the file, if there is a file. */
void report_conf_mistakes(void);

#endif
