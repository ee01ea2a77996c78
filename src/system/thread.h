/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Starts threads that take no part in their daemon's handling of signals. */
#ifndef BERTH_SYSTEM_THREAD_H
#define BERTH_SYSTEM_THREAD_H

#include <pthread.h>
#include <signal.h>

/* The thread has every signal blocked. Returns an errno. */
static inline int start_thread(pthread_t *thread, void *(*run)(void *), void *context)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	int failure = pthread_create(thread, NULL, run, context);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return failure;
}

#endif
