/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Hides stock's cons_tres from the by-name form, which has its id: a Slurm that
 * loads every select plugin refuses two with one id.
 */
#include "entry_points.h"
#include "slurm/stats/counters.h"
#include "slurm/sync/hooks.h"

/* Any id that no plugin of Slurm's has. */
#define SPARE_ID 139

const char plugin_name[] = "Berth: placeholder";
const char plugin_type[] = "select/cons_tres";
const uint32_t plugin_id = HAVE_SHARED_PLUGIN_IDS ? SELECT_PLUGIN_CONS_TRES : SPARE_ID;
const uint32_t plugin_version = SLURM_VERSION_NUMBER;
const enum stats_plugin counted_as = STATS_NAMED;

static void refuse(void)
{
	fatal("berth: PluginDir has Berth's folder \"named\", which needs SelectType=select/berth_cons_tres; for select/cons_tres, name the folder \"cons\" instead");
}

const struct plugin_hooks *plugin_hooks = &(const struct plugin_hooks){ .configure = refuse };
