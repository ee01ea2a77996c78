/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Notices another build of the same version of Slurm, such as a security update. Slurm would load
 * the plugin, although its structures may have changed.
 */
#ifndef BERTH_PLUGINS_BUILT_FOR_H
#define BERTH_PLUGINS_BUILT_FOR_H

#include <stdbool.h>

/* The list, as in system/binaries.h, that slurm-binaries.sh made. It may be empty. */
extern const char slurm_binaries[];

/* For init(). False if Slurm must go on to stock. Logs an error if this is another slurmctld. */
bool may_load(void);

#endif
