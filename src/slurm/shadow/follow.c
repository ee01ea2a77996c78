/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells the index of each change that stock has made. */
#include "slurm/shadow/follow.h"

#include "slurm/job_test/job_test.h"
#include "slurm/stats/counters.h"
#include "slurm/sync/index.h"
#include "slurm/sync/jobs.h"
#include "slurm/sync/state.h"

static bool on;
static bool reload_due;
static job_record_t *shrunk; /* has changed since the index read it; it may be gone by now */
static const job_record_t *starting; /* has just been given its nodes; only ever compared */

void follow_stop(void)
{
	if (!on)
		return;
	on = false;
	job_test_free();
	index_free();
}

bool follow_check(const job_record_t *job)
{
	if (!on || (adapter.cluster && !adapter.fault))
		return on;

	char *why = adapter.fault && job
			    ? xstrdup_printf("Berth gave job %u %s", job->job_id, adapter.fault)
			    : xstrdup("there is no memory for the index");

	error("berth: shadow: %s; comparing is off until the next reconfigure, and stock goes on",
	      why);
	count_event(STATS_SHADOW_FAULT);
	stats_set_shadow_off(why);
	xfree(why);
	follow_stop();
	return false;
}

void follow_start(void)
{
	on = true;
	stats_set_shadow_off(NULL);
	index_reset();
	follow_check(NULL);
}

void follow_reload(void)
{
	reload_due = false;
	if (on)
		index_reload();
	follow_check(NULL);
}

void follow_expect_start(const job_record_t *job)
{
	starting = job;
}

void follow_commit(job_record_t *job)
{
	if (on && job == starting && IS_JOB_RUNNING(job)) {
		starting = NULL;
		count_event(STATS_START);
	}
	if (on)
		job_commit(job);
	follow_check(NULL);
}

void follow_release(job_record_t *job)
{
	if (on)
		job_release(job);
}

void follow_suspension(job_record_t *job, bool suspended)
{
	if (on)
		job_set_suspended(job, suspended);
	follow_check(NULL);
}

static void read_shrunk_job(void)
{
	lock_index();
	if (on && shrunk && is_tracked(shrunk))
		track_job(shrunk, holds_cores(shrunk));
	shrunk = NULL;
	unlock_index();
	follow_check(NULL);
}

/* The controller has yet to finish with the record, as it has when it turns to another job. */
void follow_shrink(job_record_t *job)
{
	if (shrunk && shrunk != job)
		read_shrunk_job();
	shrunk = job;
}

void follow_merge(void)
{
	reload_due = true;
}

bool follow_prepare(void)
{
	if (reload_due)
		follow_reload();
	if (shrunk)
		read_shrunk_job();
	return on;
}
