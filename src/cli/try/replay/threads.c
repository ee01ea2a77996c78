/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/replay/threads.h"

#include "slurm/compat/replay.h"

#include <dlfcn.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

/* Takes the place of libc's function. Weak, since no other part of Berth links to it. */
#define INTERPOSED __attribute__((weak, visibility("default")))

static struct {
	const char *thread_name;
	sem_t woken, asleep;
	int64_t wake_time;
} schedulers[SCHEDULERS] = {
	[MAIN_SCHEDULER] = { .thread_name = MAIN_SCHEDULER_THREAD },
	[BACKFILL] = { .thread_name = BACKFILL_THREAD },
};

static _Atomic int64_t now;
static atomic_bool is_taken_over;
static _Thread_local bool takes_turns; /* in the main thread and the schedulers */
static void (*main_work)(void);
static __typeof__(pthread_cond_wait) *libc_cond_wait;

void take_over_with(void (*work)(void))
{
	main_work = work;
	/* Where glibc has two, dlsym() before 2.36 finds the one for another kind of condition. */
	libc_cond_wait = dlvsym(RTLD_NEXT, "pthread_cond_wait", "GLIBC_2.3.2");
	if (!libc_cond_wait)
		libc_cond_wait = dlsym(RTLD_NEXT, "pthread_cond_wait");
	for (int i = 0; i < SCHEDULERS; i++) {
		sem_init(&schedulers[i].woken, 0, 0);
		sem_init(&schedulers[i].asleep, 0, 0);
	}
}

static void await(sem_t *semaphore)
{
	while (sem_wait(semaphore) != 0)
		continue;
}

int64_t simulated_time(void)
{
	return now;
}

void set_simulated_time(int64_t seconds)
{
	now = seconds;
}

int64_t wake_time(enum scheduler scheduler)
{
	return schedulers[scheduler].wake_time;
}

void run_scheduler(enum scheduler scheduler)
{
	sem_post(&schedulers[scheduler].woken);
	await(&schedulers[scheduler].asleep);
}

/* SCHEDULERS if the calling thread is neither. */
static enum scheduler this_scheduler(void)
{
	static _Thread_local enum scheduler found = SCHEDULERS;
	char name[16] = "";

	if (found == SCHEDULERS) {
		prctl(PR_GET_NAME, name);
		for (found = 0; found < SCHEDULERS; found++)
			if (strcmp(name, schedulers[found].thread_name) == 0)
				break;
	}
	return found;
}

static int sleep_until_turn(enum scheduler scheduler, pthread_mutex_t *mutex,
			    const struct timespec *until)
{
	schedulers[scheduler].wake_time =
		until ? until->tv_sec + (until->tv_nsec > 0) - START_DATE : NEVER;
	pthread_mutex_unlock(mutex);
	sem_post(&schedulers[scheduler].asleep);
	await(&schedulers[scheduler].woken);
	takes_turns = true;
	pthread_mutex_lock(mutex);
	return until ? ETIMEDOUT : 0;
}

/* The main thread's first timed wait in service is at the top of its loop of periodic work. */
static void take_over_if_ready(pthread_mutex_t *held)
{
	if (is_taken_over || syscall(SYS_gettid) != getpid() || !controller_is_in_charge())
		return;
	if (held)
		pthread_mutex_unlock(held);
	for (int i = 0; i < SCHEDULERS; i++)
		await(&schedulers[i].asleep);
	is_taken_over = takes_turns = true;
	main_work();
	for (;;) /* berth try has yet to see which plugin is loaded */
		pause();
}

static void stop_if_taken_over(pthread_mutex_t *held)
{
	if (!is_taken_over || syscall(SYS_gettid) == getpid())
		return;
	if (held)
		pthread_mutex_unlock(held);
	for (;;)
		pause();
}

static struct timespec simulated_date(void)
{
	return (struct timespec){ .tv_sec = START_DATE + now };
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved */

/* From 26.05 stock's search gives up by this clock. The threads of the network need the real one.
 */
INTERPOSED int clock_gettime(clockid_t clock, struct timespec *reading)
{
	if (clock != CLOCK_REALTIME || !takes_turns)
		return (int)syscall(SYS_clock_gettime, clock, reading);
	*reading = simulated_date();
	return 0;
}

INTERPOSED time_t time(time_t *reading)
{
	time_t date = simulated_date().tv_sec;

	if (reading)
		*reading = date;
	return date;
}

INTERPOSED int gettimeofday(struct timeval *restrict reading,
			    void *restrict obsolete __attribute__((unused)))
{
	struct timespec date = simulated_date();

	TIMESPEC_TO_TIMEVAL(reading, &date);
	return 0;
}

/* A deadline on the simulated clock means nothing to libc, so other threads wait without one. */
static int wait_for(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *until)
{
	enum scheduler scheduler = this_scheduler();
	int result;

	if (scheduler != SCHEDULERS)
		return sleep_until_turn(scheduler, mutex, until);
	stop_if_taken_over(mutex);
	result = libc_cond_wait(condition, mutex);
	stop_if_taken_over(mutex);
	return result;
}

INTERPOSED int pthread_cond_wait(pthread_cond_t *restrict condition,
				 pthread_mutex_t *restrict mutex)
{
	return wait_for(condition, mutex, NULL);
}

INTERPOSED int pthread_cond_timedwait(pthread_cond_t *restrict condition,
				      pthread_mutex_t *restrict mutex,
				      const struct timespec *restrict until)
{
	take_over_if_ready(mutex);
	return wait_for(condition, mutex, until);
}

static void sleep_for(struct timespec length)
{
	take_over_if_ready(NULL);
	nanosleep(&length, NULL);
	if (this_scheduler() == SCHEDULERS)
		stop_if_taken_over(NULL);
}

INTERPOSED int usleep(useconds_t microseconds)
{
	sleep_for((struct timespec){ microseconds / 1000000, microseconds % 1000000 * 1000L });
	return 0;
}

INTERPOSED unsigned sleep(unsigned seconds)
{
	sleep_for((struct timespec){ .tv_sec = seconds });
	return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
