/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the replay of `berth try` needs of slurmctld, and how releases differ in that. */
#ifndef BERTH_SLURM_REPLAY_H
#define BERTH_SLURM_REPLAY_H

#include "slurm/compat/controller.h"

#include "src/slurmctld/agent.h"

/* The names that the schedulers' threads take. */
#define MAIN_SCHEDULER_THREAD "sched_agent"
#define BACKFILL_THREAD "bckfl"

#if SLURM_SINCE(23, 11)
#define GPU_TRES "gres/gpu"
#else
#define GPU_TRES "gres:gpu"
#endif

/* All that a submission or an end may need. */
static inline slurmctld_lock_t scheduling_locks(void)
{
	slurmctld_lock_t locks = { .conf = READ_LOCK,
				   .job = WRITE_LOCK,
				   .node = WRITE_LOCK,
				   .part = READ_LOCK,
				   .fed = READ_LOCK };

#if SLURM_SINCE(26, 5)
	locks.select_node = WRITE_LOCK;
#endif
	return locks;
}

/*
 * Without accounting, 23.11 takes a stale errno at its start for a database that is down. Its main
 * scheduler then finds every job's account invalid, until there is a list of associations.
 */
static inline void ensure_association_list(void)
{
#if SLURM_SINCE(23, 11) && !SLURM_SINCE(24, 5)
	assoc_mgr_init(acct_db_conn, NULL, SLURM_SUCCESS);
#endif
}

static inline void complete_job(job_record_t *job)
{
#if SLURM_SINCE(25, 11)
	job_complete(&job->step_id, 0, false, false, 0);
#else
	job_complete(job->job_id, 0, false, false, 0);
#endif
}

static inline void complete_epilog(job_record_t *job, node_record_t *node)
{
#if SLURM_SINCE(25, 11)
	job_epilog_complete(job, node->name, 0);
#else
	job_epilog_complete(job->job_id, node->name, 0);
#endif
}

/* The caller holds no lock. */
static inline void purge_ended_jobs(void)
{
#if SLURM_SINCE(25, 11)
	purge_old_job();
#else
	lock_slurmctld(scheduling_locks());
	purge_old_job();
	unlock_slurmctld(scheduling_locks());
#endif
#if SLURM_SINCE(24, 5)
	free_old_jobs(); /* otherwise the work of a thread that the replay stops */
#endif
}

#endif
