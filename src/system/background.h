/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Starts threads and programs that take no part in their daemon's handling of signals. */
#ifndef BERTH_SYSTEM_BACKGROUND_H
#define BERTH_SYSTEM_BACKGROUND_H

#include <pthread.h>
#include <signal.h>
#include <spawn.h>

/* The thread has every signal blocked. Returns an errno. */
static inline int start_thread(pthread_t *thread, void *(*run)(void *))
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	int failure = pthread_create(thread, NULL, run, NULL);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return failure;
}

/*
 * Runs arguments[0] in a process group of its own, so that all of it can be killed.
 * After `files`, it closes the descriptors above last_fd. Returns an errno.
 */
static inline int start_program(pid_t *pid, char *const *arguments, char *const *environment,
				posix_spawn_file_actions_t *files, int last_fd)
{
	posix_spawnattr_t attributes;
	sigset_t signals;
	int failure = 0;

#if __GLIBC_PREREQ(2, 34)
	failure = posix_spawn_file_actions_addclosefrom_np(files, last_fd + 1);
#else
	(void)last_fd;
#endif
	posix_spawnattr_init(&attributes);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigfillset(&signals);
	posix_spawnattr_setsigdefault(&attributes, &signals);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
						      POSIX_SPAWN_SETSIGDEF);
	if (!failure)
		failure =
			posix_spawn(pid, arguments[0], files, &attributes, arguments, environment);
	posix_spawnattr_destroy(&attributes);
	return failure;
}

#endif
