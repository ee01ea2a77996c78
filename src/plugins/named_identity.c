/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Who the cons plugin says it is when it is selected by name. */
#include "entry_points.h"
#include "slurm/stats/counters.h"

const char plugin_name[] = "Berth: cores, memory and GPUs";
const char plugin_type[] = "select/berth_cons_tres";
const uint32_t plugin_id = SELECT_PLUGIN_CONS_TRES;
const uint32_t plugin_version = SLURM_VERSION_NUMBER;
const enum stats_plugin counted_as = STATS_NAMED;
