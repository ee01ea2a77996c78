/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/block/turn.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/block/step_box.h"
#include "cli/text.h"

/* Not in $TMPDIR, on which two processes need not agree. Each job has the byte at its id. */
#define LOCK_FILE "/tmp/berth-block-run.%u"
#define TICKET_COMMENT "--comment=berth-turn="
#define FIRST_PAUSE_MILLISECONDS 5
#define LONGEST_PAUSE_MILLISECONDS 500

static int lock_job(uint32_t job)
{
	char *path = format_text(LOCK_FILE, geteuid());
	int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
	struct flock byte = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = job, .l_len = 1 };
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		err(EXIT_FAILURE, "cannot open %s", path);
	if (status.st_uid != geteuid())
		errx(EXIT_FAILURE, "%s belongs to another user", path);
	if (fcntl(fd, F_OFD_SETLKW, &byte))
		err(EXIT_FAILURE, "cannot lock %s", path);
	free(path);
	return fd;
}

void turn_take(struct turn *turn, uint32_t job)
{
	uint64_t random;

	if (getrandom(&random, sizeof(random), 0) < 0)
		err(EXIT_FAILURE, "cannot get a random number");
	*turn = (struct turn){ .job = job, .lock = lock_job(job), .ticket = -1 };
	snprintf(turn->token, sizeof(turn->token), "%016" PRIx64, random);
}

/* Returns true in a new process that is nobody's child, so that srun inherits none. */
static bool fork_detached(void)
{
	pid_t child = fork();
	int status = 0;

	if (!child) {
		pid_t grandchild = fork();

		if (grandchild)
			_exit(grandchild < 0);
		return true;
	}
	if (child < 0 || (waitpid(child, &status, 0) == child && status))
		errx(EXIT_FAILURE, "cannot start a process");
	return false;
}

static void make_pipe(int ends[2], int flags)
{
	if (pipe2(ends, flags))
		err(EXIT_FAILURE, "cannot make a pipe");
}

/* Pauses, longer each time. False once the process at the pipe's other end has gone. */
static bool pause_while_open(int pipe_end, int *milliseconds)
{
	int pause = *milliseconds;

	*milliseconds = MIN(pause + pause / 2, LONGEST_PAUSE_MILLISECONDS);
	return poll(&(struct pollfd){ .fd = pipe_end }, 1, pause) <= 0;
}

static bool has_text(const job_step_info_t *step, const char *text)
{
	return step->submit_line && strstr(step->submit_line, text);
}

/* srun would take the job's own options from these. */
static void drop_srun_variables(void)
{
	char **kept = environ;

	for (char **variable = environ; *variable; variable++)
		if (starts_with(*variable, "SLURM_CONF") ||
		    !(starts_with(*variable, "SLURM_") || starts_with(*variable, "SRUN_")))
			*kept++ = *variable;
	*kept = NULL;
}

static _Noreturn void become_ticket(const struct turn *turn, int input, int output)
{
	drop_srun_variables();
	if (dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
	    dup2(output, STDERR_FILENO) >= 0)
		execlp("srun", "srun", format_text(TICKET_COMMENT "%s", turn->token),
		       format_text("--jobid=%u", turn->job), "--job-name=berth-turn", "--overlap",
		       "--nodes=1", "--ntasks=1", "--mem=0", "--gres=none", "--mpi=none",
		       "--chdir=/", "--quiet", "/bin/cat", NULL);
	warn("cannot run srun");
	_exit(EXIT_FAILURE);
}

/* Slurm numbers a job's steps in order, so all who look agree on which ticket is the first. */
static bool ticket_is_first(const struct turn *turn)
{
	job_step_info_response_msg_t *steps = steps_of(turn->job);
	const job_step_info_t *first = NULL;

	for (uint32_t i = 0; i < steps->job_step_count; i++) {
		const job_step_info_t *step = &steps->job_steps[i];

		if (step->step_id.step_id <= SLURM_MAX_NORMAL_STEP_ID &&
		    has_text(step, "srun " TICKET_COMMENT) &&
		    (!first || step->step_id.step_id < first->step_id.step_id))
			first = step;
	}

	bool is_own = first && has_text(first, turn->token);

	slurm_free_job_step_info_response_msg(steps);
	return is_own;
}

static _Noreturn void report_ticket(const struct turn *turn)
{
	char said[1024] = "";

	if (read(turn->ticket_output, said, sizeof(said) - 1) < 0)
		*said = '\0';
	said[strcspn(said, "\n")] = '\0';
	refuse(EXIT_FAILURE, "cannot start a step in job %u: %s", turn->job, said);
}

void turn_widen(struct turn *turn)
{
	int input[2];
	int output[2];
	int pause = FIRST_PAUSE_MILLISECONDS;

	make_pipe(input, O_CLOEXEC);
	make_pipe(output, O_CLOEXEC);
	if (fork_detached())
		become_ticket(turn, input[0], output[1]);
	close(input[0]);
	close(output[1]);
	turn->ticket = input[1];
	turn->ticket_output = output[0];
	do
		if (!pause_while_open(output[0], &pause))
			report_ticket(turn);
	while (!ticket_is_first(turn));
}

void turn_end(struct turn *turn)
{
	close(turn->lock);
	if (turn->ticket < 0)
		return;
	close(turn->ticket);
	close(turn->ticket_output);
}

/* Without a ticket Slurm itself keeps steps apart, so one that it has made wait is enough. */
static bool step_is_listed(const struct turn *turn)
{
	job_step_info_response_msg_t *steps = steps_of(turn->job);
	bool listed = false;

	for (uint32_t i = 0; i < steps->job_step_count; i++) {
		const job_step_info_t *step = &steps->job_steps[i];

		listed |= has_text(step, BOX_COMMENT) && has_text(step, turn->token) &&
			  (turn->ticket < 0 || step->step_id.step_id <= SLURM_MAX_NORMAL_STEP_ID);
	}
	slurm_free_job_step_info_response_msg(steps);
	return listed;
}

void turn_end_at_launch(struct turn *turn)
{
	int srun_lives[2];
	int pause = FIRST_PAUSE_MILLISECONDS;

	make_pipe(srun_lives, 0);
	if (!fork_detached()) {
		close(srun_lives[0]);
		turn_end(turn);
		return;
	}
	close(srun_lives[1]);
	while (pause_while_open(srun_lives[0], &pause) && !step_is_listed(turn))
		continue;
	_exit(EXIT_SUCCESS);
}
