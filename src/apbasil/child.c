/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs one program against a deadline. */
#include "child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "system/clock.h"

#define LONGEST_PAUSE_MS 100

enum {
	OUTPUT,
	ERRORS,
	STOP,
	WATCHED
};
enum ending {
	FINISHED,
	REFUSED,
	LATE,
	STOPPED
};

struct run {
	pid_t pid;
	int status;
	int64_t deadline;
	struct pollfd watched[WATCHED];
	char complaint[128]; /* how its standard error begins */
};

/* A file, unlike a pipe, can neither fill up nor raise SIGPIPE. */
static int file_holding(const char *text)
{
	int fd = memfd_create("request", MFD_CLOEXEC);
	ssize_t size = (ssize_t)strlen(text);

	if (fd >= 0 && pwrite(fd, text, size, 0) != size) {
		close(fd);
		return NO_FD;
	}
	return fd;
}

static void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = NO_FD;
}

/* Returns an errno. */
static int start(const struct alps_link *link, const struct child *child, struct run *run)
{
	int input = file_holding(child->input);
	int output[] = { NO_FD, NO_FD }, errors[] = { NO_FD, NO_FD };
	int failure = input < 0 || pipe2(output, O_CLOEXEC) || pipe2(errors, O_CLOEXEC) ? errno : 0;
	struct program program = {
		.arguments = child->arguments,
		.environment = environ,
		.fds = { input, output[1], errors[1], link->lease_fd },
	};

	if (!failure)
		failure = start_program(&program, &run->pid);
	close_fd(&input);
	close_fd(&output[1]);
	close_fd(&errors[1]);
	run->watched[OUTPUT] = (struct pollfd){ .fd = output[0], .events = POLLIN };
	run->watched[ERRORS] = (struct pollfd){ .fd = errors[0], .events = POLLIN };
	run->watched[STOP] = (struct pollfd){ .fd = link->stop_fd, .events = POLLIN };
	return run->pid > 0 || failure ? failure : EIO;
}

/* False if no more output is wanted. */
static bool drain(const struct child *child, struct run *run, int stream)
{
	char bytes[64 << 10];
	ssize_t size = read(run->watched[stream].fd, bytes, sizeof(bytes));

	if (size <= 0) {
		if (!size || errno != EINTR)
			close_fd(&run->watched[stream].fd);
		return true;
	}
	if (stream == OUTPUT)
		return !child->take_output || child->take_output(child->context, bytes, size);

	size_t length = strlen(run->complaint);

	for (ssize_t i = 0; i < size && length < sizeof(run->complaint) - 1; i++)
		run->complaint[length++] = bytes[i] < ' ' || bytes[i] > '~' ? ' ' : bytes[i];
	return true;
}

static enum ending follow(const struct child *child, struct run *run)
{
	for (int pause = 1;;) {
		bool silent = run->watched[OUTPUT].fd < 0;
		int64_t left = run->deadline - monotonic_ms();

		if (left <= 0)
			return LATE;

		/* Once its output is closed, nothing announces its exit. */
		int ready = poll(run->watched, WATCHED, silent ? MIN(pause, left) : left);

		if (ready > 0 && run->watched[STOP].revents)
			return STOPPED;
		for (int stream = OUTPUT; ready > 0 && stream <= ERRORS; stream++)
			if (run->watched[stream].revents && !drain(child, run, stream))
				return REFUSED;
		if (silent && waitpid(run->pid, &run->status, WNOHANG))
			return FINISHED;
		if (silent)
			pause = MIN(2 * pause, LONGEST_PAUSE_MS);
	}
}

static void explain(const struct alps_link *link, struct child *child, const struct run *run,
		    enum ending ending)
{
	const char *program = child->arguments[0];
	char *text = child->trouble;
	size_t room = sizeof(child->trouble);

	if (ending == LATE)
		snprintf(text, room, "%.80s did not finish in %u s", program, link->conf.timeout);
	else if (ending == STOPPED)
		snprintf(text, room, "%.80s was interrupted", program);
	else if (ending == FINISHED && run->status)
		snprintf(text, room, "%.80s ended with %s %d%s%s", program,
			 WIFEXITED(run->status) ? "status" : "signal",
			 WIFEXITED(run->status) ? WEXITSTATUS(run->status) : WTERMSIG(run->status),
			 *run->complaint ? ": " : "", run->complaint);
}

void run_child(const struct alps_link *link, struct child *child)
{
	struct run run = { .deadline = monotonic_ms() + link->conf.timeout * INT64_C(1000) };
	int failure = start(link, child, &run);
	char cause[64];

	child->started = !failure;
	*child->trouble = '\0';
	if (failure) {
		snprintf(child->trouble, sizeof(child->trouble), "cannot run %.160s: %s",
			 child->arguments[0], strerror_r(failure, cause, sizeof(cause)));
	} else {
		enum ending ending = follow(child, &run);

		if (ending != FINISHED) {
			kill(-run.pid, SIGKILL);
			TEMP_FAILURE_RETRY(waitpid(run.pid, NULL, 0));
		}
		explain(link, child, &run, ending);
	}
	close_fd(&run.watched[OUTPUT].fd);
	close_fd(&run.watched[ERRORS].fd);
}
