/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a job's PreemptMode. */
#include "slurm/sync/preempt_mode.h"

#include "slurm/sync/hooks.h"

enum berth_eviction eviction_of(job_record_t *job)
{
	switch (slurm_job_preempt_mode(job)) {
	case PREEMPT_MODE_SUSPEND:
		return plugin_hooks->jobs_keep_blocks ? BERTH_KEEP : BERTH_SUSPEND;
	case PREEMPT_MODE_CANCEL:
	case PREEMPT_MODE_REQUEUE:
		return BERTH_KILL;
	default:
		return BERTH_KEEP;
	}
}
