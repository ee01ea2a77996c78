/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps other jobs off the cores of one that PreemptExemptTime protects from suspension. */
#include "slurm/sync/exemption.h"

#include "slurm/sync/preempt_mode.h"
#include "slurm/sync/resources.h"
#include "slurm/sync/state.h"

static bool applies(void)
{
	return HAVE_SUSPEND_EXEMPTION && adapter.settings.conf.gang &&
	       slurm_conf.preempt_exempt_time && slurm_conf.preempt_exempt_time != INFINITE;
}

void note_exemption(job_record_t *job)
{
#if HAVE_SUSPEND_EXEMPTION
	if (applies() && IS_JOB_RUNNING(job) && has_resources(job) &&
	    eviction_of(job) == BERTH_SUSPEND && acct_policy_is_job_preempt_exempt(job))
		add_job_to_cores(job->job_resrcs, &adapter.exemption.cores);
#else
	(void)job;
#endif
}

static bool visit(void *unused, void *job)
{
	(void)unused;
	note_exemption(job);
	return true;
}

bitstr_t *exempt_cores(time_t now)
{
	if (!applies())
		return NULL;
	if (adapter.exemption.time != now) {
		exemption_forget();
		adapter.exemption.time = now;
		berth_cluster_walk(adapter.cluster, visit, NULL);
	}
	return adapter.exemption.cores;
}

void exemption_forget(void)
{
	FREE_NULL_BITMAP(adapter.exemption.cores);
	adapter.exemption.time = 0;
}
