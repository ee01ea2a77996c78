/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Publishes what is in use on each node, for sinfo and scontrol. */
#ifndef BERTH_SLURM_USAGE_H
#define BERTH_SLURM_USAGE_H

#include "slurm/compat/release.h"

/* Updates the nodes that have changed, or gives SLURM_NO_CHANGE_IN_DATA. Takes lock_index(). */
int report_usage(void);

#endif
