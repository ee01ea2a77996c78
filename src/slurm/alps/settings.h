/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ALPS plugin's settings. */
#ifndef BERTH_SLURM_ALPS_SETTINGS_H
#define BERTH_SLURM_ALPS_SETTINGS_H

#include "slurm/alps/shared.h"

/* Takes the mutex itself. On a mistake it logs that, and keeps the earlier settings. */
void read_cray_conf(struct alps *alps);

/* The mirror's, from cray.conf and slurm.conf. */
struct berth_mirror_settings mirror_settings(const struct berth_cray_conf *conf);

/* Replaces SchedulerParameters. *old_parameters keeps the last text, for xfree(). */
void forbid_resizing(char **old_parameters);

#endif
