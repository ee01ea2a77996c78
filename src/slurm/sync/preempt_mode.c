/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a job's PreemptMode. */
#include "slurm/sync/preempt_mode.h"

#include "slurm/sync/hooks.h"

/* The first call for a heterogeneous job fixes, in its record, the component that sets the mode. */
static uint16_t mode_of(job_record_t *job)
{
	if (!job->het_job_list || !plugin_hooks->only_watches)
		return slurm_job_preempt_mode(job);

	job_record_t copy = *job;

	return slurm_job_preempt_mode(&copy);
}

enum berth_eviction eviction_of(job_record_t *job)
{
	switch (mode_of(job)) {
	case PREEMPT_MODE_SUSPEND:
		return plugin_hooks->jobs_keep_blocks ? BERTH_KEEP : BERTH_SUSPEND;
	case PREEMPT_MODE_CANCEL:
	case PREEMPT_MODE_REQUEUE:
		return BERTH_KILL;
	default:
		return BERTH_KEEP;
	}
}
