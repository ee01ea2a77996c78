/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The torus plugin: the entry points of cons, with blocks to place jobs in. */
#include "slurm/stats/counters.h"
#include "slurm/torus/hooks.h"
#include "slurm/sync/hooks.h"

/* No plugin of Slurm's has it, nor has the ALPS plugin. */
#define OWN_ID 130

const char plugin_name[] = "Berth: blocks of a mesh or torus";
const char plugin_type[] = "select/berth_torus";
const uint32_t plugin_id = HAVE_SHARED_PLUGIN_IDS ? SELECT_PLUGIN_CONS_TRES : OWN_ID;
const uint32_t plugin_version = SLURM_VERSION_NUMBER;
const enum stats_plugin counted_as = STATS_TORUS;

const struct plugin_hooks *plugin_hooks = &(const struct plugin_hooks){
	.jobs_keep_blocks = true,
	.reads_berth_conf = true,
	.configure = torus_configure,
	.index_emptied = torus_index_emptied,
	.fini = torus_free,
	.wrap_job_test = torus_job_test,
	.adjust_query = torus_adjust_query,
	.adjust_decision = torus_adjust_decision,
	.job_commit = torus_job_commit,
	.job_end = torus_job_end,
	.adjust_reservation = torus_adjust_reservation,
	.step_start = torus_step_start,
};
