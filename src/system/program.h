/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Starts another program, without a shell. */
#ifndef BERTH_SYSTEM_PROGRAM_H
#define BERTH_SYSTEM_PROGRAM_H

#include <stdbool.h>
#include <sys/types.h>

/* What a program may be given in place of a descriptor. */
#define NO_FD (-1)
#define NULL_FD (-2)	  /* /dev/null, for reading */
#define INHERITED_FD (-3) /* the caller's own of that number */

/* Standard input, output and error, and one more. */
#define PROGRAM_FDS 4

struct program {
	const char *const *arguments; /* the first is its path */
	char *const *environment;
	int fds[PROGRAM_FDS]; /* become its descriptors from 0 up */
	/*
	 * If set, it shares the caller's process group, signal settings and other descriptors, and
	 * is killed when the caller dies. That takes fork(), so it is not for a daemon, and a
	 * failure to run shows only on its standard error and in its exit status.
	 *
	 * If not, it has default signal settings and a process group of its own, so that all of it
	 * can be killed. From glibc 2.34 it has no other descriptors.
	 */
	bool dies_with_caller;
};

/* Returns an errno. The caller reaps the process. */
int start_program(const struct program *program, pid_t *pid);

#endif
