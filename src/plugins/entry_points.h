/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm finds a plugin's entry points by name, and declares them nowhere. */
#ifndef BERTH_PLUGINS_ENTRY_POINTS_H
#define BERTH_PLUGINS_ENTRY_POINTS_H

#include "slurm/compat/release.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#endif
