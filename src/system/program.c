/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "system/program.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static int add_fd_actions(posix_spawn_file_actions_t *actions, const int *fds)
{
	int failure = 0;

	for (int fd = 0; fd < PROGRAM_FDS && !failure; fd++) {
		if (fds[fd] == NO_FD)
			failure = posix_spawn_file_actions_addclose(actions, fd);
		else if (fds[fd] == NULL_FD)
			failure = posix_spawn_file_actions_addopen(actions, fd, "/dev/null",
								   O_RDONLY, 0);
		else if (fds[fd] != INHERITED_FD)
			failure = posix_spawn_file_actions_adddup2(actions, fds[fd], fd);
	}
#if __GLIBC_PREREQ(2, 34)
	if (!failure)
		failure = posix_spawn_file_actions_addclosefrom_np(actions, PROGRAM_FDS);
#endif
	return failure;
}

static int start_detached(const struct program *program, pid_t *pid)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t signals;

	posix_spawn_file_actions_init(&actions);
	posix_spawnattr_init(&attributes);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigfillset(&signals);
	posix_spawnattr_setsigdefault(&attributes, &signals);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
						      POSIX_SPAWN_SETSIGDEF);

	int failure = add_fd_actions(&actions, program->fds);

	if (!failure)
		failure = posix_spawn(pid, program->arguments[0], &actions, &attributes,
				      (char *const *)program->arguments, program->environment);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return failure;
}

static bool take_fds(const int *fds)
{
	for (int fd = 0; fd < PROGRAM_FDS; fd++) {
		int source = fds[fd] == NULL_FD ? open("/dev/null", O_RDONLY | O_CLOEXEC) : fds[fd];

		if (fds[fd] == NO_FD)
			close(fd);
		/* Onto itself, dup2() would leave it to be closed on exec. */
		else if (fds[fd] != INHERITED_FD && (dup2(source, fd) < 0 || fcntl(fd, F_SETFD, 0)))
			return false;
	}
	return true;
}

/* posix_spawn() has no way to ask for a signal at the parent's death. */
static int start_attached(const struct program *program, pid_t *pid)
{
	*pid = fork();
	if (*pid)
		return *pid < 0 ? errno : 0;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (take_fds(program->fds))
		execve(program->arguments[0], (char *const *)program->arguments,
		       program->environment);
	warn("fatal: %s", program->arguments[0]);
	_exit(EXIT_FAILURE);
}

int start_program(const struct program *program, pid_t *pid)
{
	return program->dies_with_caller ? start_attached(program, pid)
					 : start_detached(program, pid);
}
