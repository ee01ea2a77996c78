/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The thread that keeps time for the workers, and alone takes Slurm's locks. */
#include "alps.h"
#include "system/thread.h"

#include <sys/eventfd.h>

#define TICK_NS 100000000L
#define NS_PER_SECOND 1000000000L
/* Nodes are looked over at least this often, even if ALPS is silent. */
#define REVIEW_INTERVAL (10 * MS_PER_SECOND)

static pthread_t agent;
static bool has_agent;

/* What Slurm was last told. */
struct told {
	struct berth_mirror_counts counts;
	int64_t review_at;
};

bool alps_start_thread(pthread_t *thread, void *(*run)(void *))
{
	int failure = start_thread(thread, run);

	if (failure)
		error("berth: cannot start a thread for ALPS: %s", slurm_strerror(failure));
	return !failure;
}

/* The rest is called, and returns, with the mutex held. */

static void activate(void)
{
	char *path = xstrdup(alps.lease_path);
	int64_t timeout = alps.link.conf.timeout * MS_PER_SECOND;
	int lease = NO_FD;

	pthread_mutex_unlock(&alps.mutex);

	bool granted = lease_try(path, timeout, &lease);

	xfree(path);
	pthread_mutex_lock(&alps.mutex);
	if (!granted)
		return;
	alps.link.lease_fd = lease;
	alps.link.stop_fd = eventfd(0, EFD_CLOEXEC);
	alps.active = true;
}

static void deactivate(void)
{
	alps.active = false;
	eventfd_write(alps.link.stop_fd, 1);
	while (alps.busy_workers)
		pthread_cond_wait(&alps.task_done, &alps.mutex);
	close(alps.link.stop_fd);
	close(alps.link.lease_fd);
	alps.link.stop_fd = alps.link.lease_fd = NO_FD;
}

static void tell_slurm(struct told *told)
{
	slurmctld_lock_t locks = { .conf = READ_LOCK,
				   .job = WRITE_LOCK,
				   .node = WRITE_LOCK,
				   .part = WRITE_LOCK,
				   .fed = READ_LOCK };
	struct berth_mirror_counts counts = berth_mirror_counts(alps.mirror);
	int64_t now = monotonic_ms();
	bool review = counts.inventories != told->counts.inventories || now >= told->review_at;

	if (review || berth_mirror_has_result(alps.mirror)) {
		pthread_mutex_unlock(&alps.mutex);
		lock_slurmctld(locks);
		if (review && controller_is_in_charge()) {
			alps_forget_vanished_jobs();
			alps_review_nodes();
			told->review_at = now + REVIEW_INTERVAL;
		}
		if (controller_is_in_charge())
			alps_deliver_results();
		unlock_slurmctld(locks);
		pthread_mutex_lock(&alps.mutex);
	}
	if (counts.holds != told->counts.holds) {
		pthread_mutex_unlock(&alps.mutex);
		queue_job_scheduler();
		pthread_mutex_lock(&alps.mutex);
	}
	told->counts = counts;
}

static void await_task(void)
{
	struct timespec until;

	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_sec += (until.tv_nsec + TICK_NS) / NS_PER_SECOND;
	until.tv_nsec = (until.tv_nsec + TICK_NS) % NS_PER_SECOND;
	pthread_cond_timedwait(&alps.task_done, &alps.mutex, &until);
}

static void *run_agent(void *unused)
{
	struct told told = { 0 };

	pthread_mutex_lock(&alps.mutex);
	while (!alps.closing) {
		bool wanted = controller_is_in_charge() && alps.has_conf && alps.mirror;

		if (wanted && !alps.active)
			activate();
		else if (!wanted && alps.active)
			deactivate();
		else if (wanted)
			tell_slurm(&told);
		pthread_cond_signal(&alps.work);
		if (!alps.closing)
			await_task();
	}
	if (alps.active)
		deactivate();
	pthread_mutex_unlock(&alps.mutex);
	return unused;
}

void agent_start(void)
{
	has_agent = alps_start_thread(&agent, run_agent);
}

void agent_join(void)
{
	if (has_agent)
		pthread_join(agent, NULL);
	has_agent = false;
}
