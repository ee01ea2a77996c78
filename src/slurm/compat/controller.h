/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a plugin with threads of its own needs of slurmctld, and how releases differ in that. */
#ifndef BERTH_SLURM_CONTROLLER_H
#define BERTH_SLURM_CONTROLLER_H

#include "slurm/compat/release.h"

#include "src/slurmctld/job_scheduler.h"
#include "src/slurmctld/locks.h"
#include "src/slurmctld/state_save.h"

#if !HAVE_NODE_UPDATE_USER
#define update_node(change, user) update_node(change)
#endif

/* False while it starts, stops, or stands by: only then does it have no thread to save state. */
static inline bool controller_is_in_charge(void)
{
	return __atomic_load_n(&slurmctld_config.thread_id_save, __ATOMIC_RELAXED) &&
	       !__atomic_load_n(&slurmctld_config.shutdown_time, __ATOMIC_RELAXED);
}

static inline void mark_configuring(job_record_t *job)
{
#if HAVE_JOB_STATE_CALLS || defined(job_state_set_flag)
	job_state_set_flag(job, JOB_CONFIGURING);
#else
	job->job_state |= JOB_CONFIGURING;
#endif
}

static inline int requeue_job(job_record_t *job, uint32_t flags)
{
#if SLURM_SINCE(25, 11)
	return job_requeue_internal(slurm_conf.slurm_user_id, job, false, flags);
#else
	return job_requeue(slurm_conf.slurm_user_id, job->job_id, NULL, false, flags);
#endif
}

#endif
