/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The thread that keeps time for the workers, and alone takes Slurm's locks. */
#include "slurm/alps/agent.h"

#include <sys/eventfd.h>

#include "slurm/alps/barred.h"
#include "slurm/alps/lease.h"
#include "slurm/alps/life_cycle.h"
#include "slurm/alps/node_states.h"
#include "slurm/compat/controller.h"
#include "system/clock.h"

#define TICK_NS 100000000L
#define NS_PER_SECOND 1000000000L
/* Nodes are looked over at least this often, even if ALPS is silent. */
#define REVIEW_INTERVAL (10 * MS_PER_SECOND)
/* Most releases are over sooner, and are not worth showing. */
#define HOLD_REVIEW_INTERVAL MS_PER_SECOND

/* What Slurm was last told. */
struct told {
	struct berth_mirror_counts counts;
	int64_t review_at;
	char *silence; /* why there is no inventory, or NULL */
};

/* The rest is called, and returns, with the mutex held. */

static void activate(struct alps_agent *agent)
{
	struct alps *alps = agent->alps;
	char *path = xstrdup(alps->lease_path);
	int64_t timeout = alps->link.conf.timeout * MS_PER_SECOND;
	int lease = NO_FD;

	pthread_mutex_unlock(&alps->mutex);

	bool granted = lease_try(&agent->lease_waiting_since, path, timeout, &lease);

	xfree(path);
	pthread_mutex_lock(&alps->mutex);
	if (!granted)
		return;
	alps->link.lease_fd = lease;
	alps->link.stop_fd = eventfd(0, EFD_CLOEXEC);
	alps->active = true;
}

static void deactivate(struct alps *alps)
{
	alps->active = false;
	eventfd_write(alps->link.stop_fd, 1);
	while (alps->busy_workers)
		pthread_cond_wait(&alps->task_done, &alps->mutex);
	close(alps->link.stop_fd);
	close(alps->link.lease_fd);
	alps->link.stop_fd = alps->link.lease_fd = NO_FD;
}

static void tell_slurm(struct alps_agent *agent, struct told *told)
{
	struct alps *alps = agent->alps;
	slurmctld_lock_t locks = { .conf = READ_LOCK,
				   .job = WRITE_LOCK,
				   .node = WRITE_LOCK,
				   .part = WRITE_LOCK,
				   .fed = READ_LOCK };
	struct berth_mirror_counts counts = berth_mirror_counts(alps->mirror);
	int64_t now = monotonic_ms();
	bool holds_changed = counts.holds != told->counts.holds;

	if (holds_changed)
		told->review_at = MIN(told->review_at, now + HOLD_REVIEW_INTERVAL);

	char *silence = alps_cause_of_silence(alps, now);
	bool review = alps->wants_review || counts.inventories != told->counts.inventories ||
		      now >= told->review_at || xstrcmp(silence, told->silence);

	xfree(told->silence);
	told->silence = silence;
	alps->wants_review = false;
	if (review || berth_mirror_has_result(alps->mirror) ||
	    berth_mirror_has_delay(alps->mirror)) {
		pthread_mutex_unlock(&alps->mutex);
		lock_slurmctld(locks);
		if (review && controller_is_in_charge()) {
			bool again_soon = alps_review_runs(alps);

			alps_review_barred_jobs(alps);
			alps_note_silence(silence);
			again_soon |= alps_review_nodes(alps, agent->map);
			told->review_at =
				now + (again_soon ? HOLD_REVIEW_INTERVAL : REVIEW_INTERVAL);
		}
		if (controller_is_in_charge()) {
			alps_deliver_results(alps);
			alps_deliver_delays(alps);
		}
		unlock_slurmctld(locks);
		pthread_mutex_lock(&alps->mutex);
	}
	if (holds_changed) {
		pthread_mutex_unlock(&alps->mutex);
		queue_job_scheduler();
		pthread_mutex_lock(&alps->mutex);
	}
	told->counts = counts;
}

static void await_task(struct alps *alps)
{
	struct timespec until;

	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_sec += (until.tv_nsec + TICK_NS) / NS_PER_SECOND;
	until.tv_nsec = (until.tv_nsec + TICK_NS) % NS_PER_SECOND;
	pthread_cond_timedwait(&alps->task_done, &alps->mutex, &until);
}

static void *run_agent(void *context)
{
	struct alps_agent *agent = context;
	struct alps *alps = agent->alps;
	struct told told = { 0 };

	pthread_mutex_lock(&alps->mutex);
	while (!alps->closing) {
		bool wanted = controller_is_in_charge() && alps->has_conf && alps->mirror;

		if (wanted && !alps->active)
			activate(agent);
		else if (!wanted && alps->active)
			deactivate(alps);
		if (controller_is_in_charge() && alps->mirror && !alps->closing)
			tell_slurm(agent, &told);
		pthread_cond_signal(&alps->work);
		if (!alps->closing)
			await_task(alps);
	}
	if (alps->active)
		deactivate(alps);
	pthread_mutex_unlock(&alps->mutex);
	xfree(told.silence);
	return NULL;
}

void agent_start(struct alps_agent *agent)
{
	agent->started = alps_start_thread(&agent->thread, run_agent, agent);
}

void agent_join(struct alps_agent *agent)
{
	if (agent->started)
		pthread_join(agent->thread, NULL);
	agent->started = false;
}
