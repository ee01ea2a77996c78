/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Follows a job from its start to its end, under Slurm's job write lock.
 *
 * A job is held back as for a prolog. The count is raised when the mirror learns
 * of a job that is yet to start, and given back when the mirror lets it start or
 * learns of its end, whichever is first.
 */
#include "slurm/alps/life_cycle.h"

#include <signal.h>

#include "apbasil/comment.h"
#include "slurm/compat/controller.h"
#include "slurm/alps/describe.h"
#include "slurm/alps/label.h"
#include "slurm/stats/counters.h"

static bool has_nodes(const job_record_t *job)
{
	return job->details && job->job_resrcs && job->job_resrcs->node_bitmap &&
	       bit_ffs(job->job_resrcs->node_bitmap) >= 0;
}

static bool is_active(const job_record_t *job)
{
	return IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job);
}

/* To suspend or resume a job, Slurm overwrites its state, JOB_CONFIGURING and all. */
static bool may_have_lost_flag(const job_record_t *job)
{
	return job->suspend_time && is_active(job) && comment_is_labelled(job->system_comment) &&
	       !comment_reservation(job->system_comment);
}

bool awaits_reservation(const job_record_t *job)
{
	return (IS_JOB_CONFIGURING(job) || may_have_lost_flag(job)) && has_nodes(job) &&
	       !labelled_reservation(job);
}

static bool mirror_job(struct alps *alps, job_record_t *job, enum berth_mirror_past past)
{
	struct berth_mirror_job described = describe_job(job, &alps->link.conf);
	void *hosts = (void *)described.basil.hosts;
	int64_t now;

	described.past = past;
	described.reservation = labelled_reservation(job);
	described.suspended = IS_JOB_SUSPENDED(job);
	described.ever_suspended = job->suspend_time;

	bool begun = lock_mirror(alps, &now) && berth_mirror_begin(alps->mirror, &described, now);

	unlock_and_wake(alps);
	xfree(hosts);
	if (!begun) {
		error("berth: no memory to follow %pJ in ALPS", job);
	} else if (past != BERTH_MIRROR_WAS_RUNNING) {
		job->details->prolog_running++;
		/* Or a batch job would be launched without a call to select_p_job_ready(). */
		job->wait_all_nodes = 1;
		mark_configuring(job);
		label_comment(job, 0, NULL);
	}
	return begun;
}

static void drop_run(struct alps *alps, uint32_t job_id, job_record_t *job)
{
	int64_t now;
	bool held_back = lock_mirror(alps, &now) && berth_mirror_end(alps->mirror, job_id, now);

	unlock_and_wake(alps);
	if (!job || !job->details)
		return;
	if (held_back && job->details->prolog_running)
		job->details->prolog_running--;
	label_environment(job, 0);
	label_wait(job, NULL);
}

int begin_run(struct alps *alps, job_record_t *job)
{
	if (!has_nodes(job))
		return SLURM_SUCCESS;
	/* Slurm does not announce the end of a run that a reconfigure aborts. */
	drop_run(alps, job->job_id, job);
	return mirror_job(alps, job, BERTH_MIRROR_NEW) ? SLURM_SUCCESS : SLURM_ERROR;
}

void recover_run(struct alps *alps, job_record_t *job)
{
	label_wait(job, NULL);
	if (is_active(job) && has_nodes(job))
		mirror_job(alps, job,
			   awaits_reservation(job) ? BERTH_MIRROR_WAS_STARTING
						   : BERTH_MIRROR_WAS_RUNNING);
}

void finish_run(struct alps *alps, job_record_t *job)
{
	/* A job that has finished goes on showing its id. */
	if (labelled_reservation(job) && (IS_JOB_PENDING(job) || IS_JOB_REQUEUED(job) ||
					  (job->job_state & JOB_STATE_BASE) == JOB_NODE_FAIL))
		label_comment(job, 0, NULL);
	drop_run(alps, job->job_id, job);
}

int suspend_run(struct alps *alps, job_record_t *job, bool suspended)
{
	int64_t now;
	bool possible = !lock_mirror(alps, &now) ||
			berth_mirror_suspend(alps->mirror, job->job_id, suspended);

	alps->wants_review |= awaits_reservation(job);
	unlock_and_wake(alps);
	if (possible)
		return SLURM_SUCCESS;
	error("berth: %pJ cannot be suspended: that needs BASIL 1.2 or later", job);
	count_refusal(STATS_SUSPENSION);
	return ESLURM_NOT_SUPPORTED;
}

void signal_run(struct alps *alps, job_record_t *job, int signal)
{
	int64_t now;
	bool released = lock_mirror(alps, &now) &&
			berth_mirror_signal(alps->mirror, job->job_id, signal, now);

	unlock_and_wake(alps);
	/* So that a restart does not take the reservation for lost. */
	if (released)
		label_environment(job, 0);
}

static void let_start(job_record_t *job, uint32_t reservation)
{
	label_environment(job, reservation);
	label_comment(job, reservation, NULL);
	label_wait(job, NULL);
	/* Slurm launches no job that has lost the flag. If it stayed, it would hide a suspension.
	 */
	if (IS_JOB_RUNNING(job) || test_job_nodes_ready(job))
		mark_configuring(job);
	prolog_running_decr(job);
}

static void reject_job(job_record_t *job, const struct berth_mirror_result *result)
{
	bool hold = result->verdict == BERTH_MIRROR_HOLD;
	char *why = xstrdup_printf("ALPS: %s", result->why);

	error("berth: %pJ cannot run: %s", job, why);
	if (!job->batch_flag)
		srun_user_message(job, why);
	label_comment(job, 0, why);
	if (!job->batch_flag || requeue_job(job, hold ? JOB_REQUEUE_HOLD : 0))
		job_signal(job, SIGKILL, 0, slurm_conf.slurm_user_id, false);
	label_comment(job, 0, why);
	if (hold || !IS_JOB_PENDING(job)) {
		xfree(job->state_desc);
		job->state_desc = xstrdup(why);
	}
	xfree(why);
}

static bool take_result(struct alps *alps, struct berth_mirror_result *result)
{
	int64_t now;
	bool taken = lock_mirror(alps, &now) && berth_mirror_take_result(alps->mirror, result);

	pthread_mutex_unlock(&alps->mutex);
	return taken;
}

void alps_deliver_results(struct alps *alps)
{
	struct berth_mirror_result result;

	while (take_result(alps, &result)) {
		job_record_t *job = find_job_record(result.job_id);

		if (!job || !is_active(job))
			drop_run(alps, result.job_id, job);
		else if (result.verdict == BERTH_MIRROR_START)
			let_start(job, result.reservation);
		else
			reject_job(job, &result);
		schedule_job_save();
	}
}

static bool take_delay(struct alps *alps, struct berth_mirror_delay *delay)
{
	int64_t now;
	bool taken = lock_mirror(alps, &now) && berth_mirror_take_delay(alps->mirror, delay);

	pthread_mutex_unlock(&alps->mutex);
	return taken;
}

void alps_deliver_delays(struct alps *alps)
{
	struct berth_mirror_delay delay;

	while (take_delay(alps, &delay)) {
		job_record_t *job = find_job_record(delay.job_id);

		if (job && is_active(job))
			label_wait(job, *delay.why ? delay.why : NULL);
	}
}

bool alps_review_runs(struct alps *alps)
{
	bool any_unconfirmed = false;
	int64_t now;
	size_t count = lock_mirror(alps, &now) ? berth_mirror_jobs(alps->mirror, NULL, 0) : 0;
	uint32_t *ids = xcalloc(count + 1, sizeof(*ids));

	if (count)
		berth_mirror_jobs(alps->mirror, ids, count);
	pthread_mutex_unlock(&alps->mutex);
	for (size_t i = 0; i < count; i++) {
		job_record_t *job = find_job_record(ids[i]);

		if (!job || !is_active(job)) {
			drop_run(alps, ids[i], job);
		} else if (IS_JOB_RUNNING(job) && !IS_JOB_CONFIGURING(job) &&
			   awaits_reservation(job)) {
			mark_configuring(job);
			last_job_update = time(NULL);
		} else if (labelled_reservation(job)) {
			any_unconfirmed |= label_note(job);
		}
	}
	xfree(ids);
	return any_unconfirmed;
}
