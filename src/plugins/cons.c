/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The entry points that choose resources and follow jobs. */
#include "berth_conf.h"
#include "built_for.h"
#include "entry_points.h"
#include "slurm/job_test/call.h"
#include "slurm/job_test/job_test.h"
#include "slurm/job_test/recent.h"
#include "slurm/job_test/repeat.h"
#include "slurm/job_test/reservations.h"
#include "slurm/stats/counters.h"
#include "slurm/sync/fingerprints.h"
#include "slurm/sync/hooks.h"
#include "slurm/sync/index.h"
#include "slurm/sync/jobs.h"
#include "slurm/sync/resize.h"
#include "slurm/sync/state.h"
#include "slurm/sync/usage.h"
#include "slurm/compat/arguments.h"
#include "system/clock.h"

/* Slurm's commands run this too, so all work waits for select_p_node_init(). */
int init(void)
{
	return may_load() ? SLURM_SUCCESS : SLURM_ERROR;
}

int fini(void)
{
	if (!adapter.generation)
		return SLURM_SUCCESS;
	if (plugin_hooks->fini)
		plugin_hooks->fini();
	job_test_free();
	index_free();
	stats_close();
	return SLURM_SUCCESS;
}

/* Slurm comes here only when it has read slurm.conf. */
int select_p_node_init(void)
{
	stats_open(counted_as);
	if (plugin_hooks->configure)
		plugin_hooks->configure();
	if (!plugin_hooks->reads_berth_conf)
		report_conf_mistakes();
	/* Slurm next commits each job, and then has them all reloaded. Only hooks need both. */
	if (plugin_hooks->configure)
		index_reset();
	else
		index_await_reload();
	return SLURM_SUCCESS;
}

int select_p_reconfigure(void)
{
	index_reload();
	if (plugin_hooks->reconfigured)
		plugin_hooks->reconfigured();
	return SLURM_SUCCESS;
}

int select_p_job_test(JOB_TEST_PARAMETERS)
{
	struct job_test test = JOB_TEST_OF_PARAMETERS;
	int code;

	if (repeat_answer(&test, &code))
		return code;

	int64_t began = monotonic_ns();

	code = plugin_hooks->wrap_job_test ? plugin_hooks->wrap_job_test(&test, job_test)
					   : job_test(&test);

	count_decision(mode, code == SLURM_SUCCESS, monotonic_ns() - began);
	return code;
}

int select_p_job_begin(job_record_t *job)
{
	return plugin_hooks->job_begin ? plugin_hooks->job_begin(job) : SLURM_SUCCESS;
}

int select_p_select_nodeinfo_set(job_record_t *job)
{
	recent_note_start(job);
	return job_commit(job);
}

int select_p_job_ready(job_record_t *job)
{
	return plugin_hooks->job_waits && plugin_hooks->job_waits(job) ? 0 : job_ready(job);
}

int select_p_job_fini(job_record_t *job)
{
	job_release(job);
	return SLURM_SUCCESS;
}

/* A time slice is not indefinite, and leaves the job its cores. */
int select_p_job_suspend(job_record_t *job, bool indefinitely)
{
	int code = plugin_hooks->job_suspend ? plugin_hooks->job_suspend(job, true) : SLURM_SUCCESS;

	if (!code && indefinitely)
		job_set_suspended(job, true);
	return code;
}

int select_p_job_resume(job_record_t *job, bool indefinitely)
{
	if (indefinitely)
		job_set_suspended(job, false);
	return plugin_hooks->job_suspend ? plugin_hooks->job_suspend(job, false) : SLURM_SUCCESS;
}

int select_p_job_resized(job_record_t *job, node_record_t *node)
{
	return job_drop_node(job, node);
}

#if HAVE_MEMORY_REDUCTION
void select_p_job_mem_reduce(job_record_t *job)
{
	job_reduce_memory(job);
}
#endif

int select_p_job_expand(job_record_t *from, job_record_t *to)
{
	return plugin_hooks->job_expand ? plugin_hooks->job_expand(from, to) : job_merge(from, to);
}

int select_p_select_nodeinfo_set_all(void)
{
	return report_usage();
}

#if !HAVE_RESERVATION_JOBS
bitstr_t *select_p_resv_test(resv_desc_msg_t *wanted, uint32_t node_count, bitstr_t *candidates,
			     bitstr_t **cores)
{
	return choose_reservation(wanted, node_count, candidates, cores);
}
#endif

#if HAVE_NOTICES
int select_p_job_signal(job_record_t *job, int signal)
{
	if (plugin_hooks->job_signal)
		plugin_hooks->job_signal(job, signal);
	return SLURM_SUCCESS;
}

int select_p_update_node_config(int index)
{
	(void)index;
	fingerprints_expire();
	return SLURM_SUCCESS;
}
#endif
