/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/supervisor.h"

#include <err.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/support.h"

#define MAX_TMPDIR_BYTES 70 /* a socket's whole path has 107 */

static char *make_folder(void)
{
	const char *chosen = getenv("TMPDIR");
	const char *name = chosen && *chosen ? chosen : "/tmp";
	char *parent = realpath(name, NULL), *folder;

	if (!parent)
		err(EXIT_FAILURE, "cannot make a folder in %s", name);
	if (strlen(parent) > MAX_TMPDIR_BYTES || strpbrk(parent, " \t\n\"\\#%,:"))
		errx(EXIT_FAILURE, "Slurm cannot work in %s: set TMPDIR to a short, plain path",
		     parent);
	folder = format_text("%s/berth-try-XXXXXX", parent);
	if (!mkdtemp(folder))
		err(EXIT_FAILURE, "cannot make a folder in %s", parent);
	free(parent);
	return folder;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	(void)status, (void)kind, (void)walk;
	if (remove(path) != 0)
		warn("cannot remove %s", path);
	return 0;
}

/* Returns the signal that came first, or 0 if the child ended. It is left unreaped, so that
 * its process group cannot pass to a stranger. */
static int wait_for_end(pid_t child, const sigset_t *signals)
{
	for (;;) {
		siginfo_t ended = { 0 };
		int number = sigwaitinfo(signals, NULL);

		if (number > 0 && number != SIGCHLD)
			return number;
		waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT);
		if (ended.si_pid == child)
			return 0;
	}
}

static _Noreturn void clean_up_after(pid_t child, const char *folder, const sigset_t *signals)
{
	int number = wait_for_end(child, signals), status = 0;

	kill(-child, SIGKILL);
	waitpid(child, &status, 0);
	/* Its group alone: a shell may have left this process children, as for 2> >(tee log). */
	while (waitpid(-child, NULL, 0) > 0)
		continue;
	nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);

	if (!number && WIFEXITED(status))
		exit(WEXITSTATUS(status));
	if (!number)
		number = WTERMSIG(status);
	signal(number, SIG_DFL);
	sigprocmask(SIG_UNBLOCK, signals, NULL);
	raise(number);
	exit(EXIT_FAILURE);
}

char *start_supervisor(void)
{
	static const int awaited[] = { SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT };
	sigset_t signals, before;
	char *folder;
	pid_t child;

	sigemptyset(&signals);
	for (size_t i = 0; i < COUNT_OF(awaited); i++)
		sigaddset(&signals, awaited[i]);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &signals, &before);
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	folder = make_folder();
	child = fork();
	if (child < 0) {
		warn("cannot fork");
		rmdir(folder);
		exit(EXIT_FAILURE);
	}
	setpgid(child, child); /* in both, since either may run first */
	if (child > 0)
		clean_up_after(child, folder, &signals);

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	signal(SIGTTOU, SIG_IGN); /* it writes to the terminal from outside the foreground group */
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (chdir(folder) != 0)
		err(EXIT_FAILURE, "%s", folder);
	return folder;
}
