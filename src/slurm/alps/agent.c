/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The thread that keeps time for the workers, and alone takes Slurm's locks. */
#include "alps.h"
#include "system/background.h"

#include <sys/eventfd.h>

#define BEAT_NS 100000000L
#define NS_PER_SECOND 1000000000L
/* Nodes are looked over at least this often, even if ALPS is silent. */
#define REVIEW_INTERVAL (10 * MS_PER_SECOND)

static pthread_t keeper;
static bool has_keeper;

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

static void go_on_duty(void)
{
	char *path = xstrdup(alps.lease_path);
	int64_t patience = alps.link.conf.timeout * MS_PER_SECOND;
	int lease = NO_FD;

	pthread_mutex_unlock(&alps.mutex);

	bool granted = lease_try(path, patience, &lease);

	xfree(path);
	pthread_mutex_lock(&alps.mutex);
	if (!granted)
		return;
	alps.link.lease_fd = lease;
	alps.link.stop_fd = eventfd(0, EFD_CLOEXEC);
	alps.on_duty = true;
}

static void go_off_duty(void)
{
	alps.on_duty = false;
	eventfd_write(alps.link.stop_fd, 1);
	while (alps.busy_workers)
		pthread_cond_wait(&alps.news, &alps.mutex);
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

	if (review || berth_mirror_has_news(alps.mirror)) {
		pthread_mutex_unlock(&alps.mutex);
		lock_slurmctld(locks);
		if (review && controller_is_in_charge()) {
			alps_forget_vanished_jobs();
			alps_review_nodes();
			told->review_at = now + REVIEW_INTERVAL;
		}
		if (controller_is_in_charge())
			alps_deliver_news();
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

static void await_news(void)
{
	struct timespec until;

	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_sec += (until.tv_nsec + BEAT_NS) / NS_PER_SECOND;
	until.tv_nsec = (until.tv_nsec + BEAT_NS) % NS_PER_SECOND;
	pthread_cond_timedwait(&alps.news, &alps.mutex, &until);
}

static void *keep(void *unused)
{
	struct told told = { 0 };

	pthread_mutex_lock(&alps.mutex);
	while (!alps.closing) {
		bool wanted = controller_is_in_charge() && alps.has_conf && alps.mirror;

		if (wanted && !alps.on_duty)
			go_on_duty();
		else if (!wanted && alps.on_duty)
			go_off_duty();
		else if (wanted)
			tell_slurm(&told);
		pthread_cond_signal(&alps.work);
		if (!alps.closing)
			await_news();
	}
	if (alps.on_duty)
		go_off_duty();
	pthread_mutex_unlock(&alps.mutex);
	return unused;
}

void keeper_start(void)
{
	has_keeper = alps_start_thread(&keeper, keep);
}

void keeper_join(void)
{
	if (has_keeper)
		pthread_join(keeper, NULL);
	has_keeper = false;
}
