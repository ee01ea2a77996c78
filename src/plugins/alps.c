/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ALPS plugin: the cons plugin, with a reservation in ALPS around each job. */
#include "slurm/alps/hooks.h"
#include "slurm/stats/counters.h"
#include "slurm/sync/hooks.h"

/* No plugin of Slurm's has it, nor has the torus plugin. */
#define OWN_ID 131

const char plugin_name[] = "Berth: Cray ALPS";
const char plugin_type[] = "select/berth_alps";
const uint32_t plugin_id = HAVE_SHARED_PLUGIN_IDS ? SELECT_PLUGIN_CONS_TRES : OWN_ID;
const uint32_t plugin_version = SLURM_VERSION_NUMBER;
const enum stats_plugin counted_as = STATS_ALPS;

static int refuse_expand(job_record_t *from, job_record_t *to)
{
	error("berth: %pJ cannot be merged into %pJ: an ALPS reservation cannot be resized", from,
	      to);
	count_refusal(STATS_MERGE);
	return ESLURM_NOT_SUPPORTED;
}

const struct plugin_hooks *plugin_hooks = &(const struct plugin_hooks){
	.configure = alps_before_node_init,
	.reconfigured = alps_after_reconfigure,
	.fini = alps_shut_down,
	.wrap_job_test = alps_job_test,
	.job_begin = alps_job_begin,
	.job_waits = alps_job_waits,
	.job_suspend = alps_job_suspend,
	.job_signal = alps_job_signal,
	.job_expand = refuse_expand,
	.job_end = alps_job_end,
};
