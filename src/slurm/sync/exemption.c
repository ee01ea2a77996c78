/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps other jobs off the cores of one that PreemptExemptTime protects from suspension. */
#include "slurm/sync/adapter.h"

static struct {
	bitstr_t *cores; /* NULL for none */
	time_t time;
} exempt;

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
		add_job_to_cores(job->job_resrcs, &exempt.cores);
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

bitstr_t *exempt_cores(const struct job_test *test)
{
	if (test->mode != SELECT_MODE_RUN_NOW || !applies())
		return NULL;
	if (exempt.time != test->now) {
		exemption_forget();
		exempt.time = test->now;
		berth_cluster_walk(adapter.cluster, visit, NULL);
	}
	return exempt.cores;
}

void exemption_forget(void)
{
	FREE_NULL_BITMAP(exempt.cores);
	exempt.time = 0;
}
