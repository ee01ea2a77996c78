/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm finds a plugin's entry points by name, and declares them nowhere. */
#ifndef BERTH_PLUGINS_ENTRY_POINTS_H
#define BERTH_PLUGINS_ENTRY_POINTS_H

#include "slurm/compat/release.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#if HAVE_TIME_WINDOW
#define JOB_TEST_LIMITS resv_exc_t *reserved, will_run_data_t *window
#else
#define JOB_TEST_LIMITS bitstr_t *reserved
#endif

#endif
