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
#define TICKET_NAME "--job-name=berth-turn"
#define STAND_IN_NAME "--job-name=berth-wait"
#define FIRST_PAUSE_MILLISECONDS 5
#define LONGEST_PAUSE_MILLISECONDS 500

/* -1 if the file cannot be had, as when another user has taken its name. */
static int lock_job(uint32_t job)
{
	char *path = format_text(LOCK_FILE, geteuid());
	int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
	struct flock byte = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = job, .l_len = 1 };
	struct stat status;

	free(path);
	if (fd < 0 ||
	    (!fstat(fd, &status) && status.st_uid == geteuid() && !fcntl(fd, F_OFD_SETLKW, &byte)))
		return fd;
	close(fd);
	return -1;
}

void turn_take(struct turn *turn, uint32_t job)
{
	uint64_t random;

	if (getrandom(&random, sizeof(random), 0) < 0)
		err(EXIT_FAILURE, "cannot get a random number");
	*turn = (struct turn){ .job = job, .lock = lock_job(job), .ticket.input = -1 };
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

static _Noreturn void become_idle_step(uint32_t job, const char *const options[2], int input,
				       int output)
{
	drop_srun_variables();
	if (dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
	    dup2(output, STDERR_FILENO) >= 0)
		execlp("srun", "srun", options[0], options[1], format_text("--jobid=%u", job),
		       "--overlap", "--nodes=1", "--ntasks=1", "--mem=0", "--gres=none",
		       "--mpi=none", "--chdir=/", "--quiet", "/bin/cat", NULL);
	warn("cannot run srun");
	_exit(EXIT_FAILURE);
}

static struct idle_step start_idle_step(uint32_t job, const char *const options[2])
{
	int input[2];
	int output[2];

	make_pipe(input, O_CLOEXEC);
	make_pipe(output, O_CLOEXEC);
	if (fork_detached())
		become_idle_step(job, options, input[0], output[1]);
	close(input[0]);
	close(output[1]);
	return (struct idle_step){ .input = input[1], .output = output[0] };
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

	if (read(turn->ticket.output, said, sizeof(said) - 1) < 0)
		*said = '\0';
	said[strcspn(said, "\n")] = '\0';
	refuse(EXIT_FAILURE, "cannot start a step in job %u: %s", turn->job, said);
}

void turn_widen(struct turn *turn)
{
	char *comment = format_text(TICKET_COMMENT "%s", turn->token);
	int pause = FIRST_PAUSE_MILLISECONDS;

	turn->ticket = start_idle_step(turn->job, (const char *[]){ comment, TICKET_NAME });
	free(comment);
	do
		if (!pause_while_open(turn->ticket.output, &pause))
			report_ticket(turn);
	while (!ticket_is_first(turn));
}

void turn_end(struct turn *turn)
{
	if (turn->lock >= 0)
		close(turn->lock);
	if (turn->ticket.input >= 0) {
		close(turn->ticket.input);
		close(turn->ticket.output);
	}
	turn->lock = turn->ticket.input = -1;
}

struct listing {
	bool runs, waits, has_stand_in;
};

static struct listing look_for_step(const struct turn *turn)
{
	job_step_info_response_msg_t *steps = steps_of(turn->job);
	struct listing found = { 0 };

	for (uint32_t i = 0; i < steps->job_step_count; i++) {
		const job_step_info_t *step = &steps->job_steps[i];
		bool started = step->step_id.step_id <= SLURM_MAX_NORMAL_STEP_ID;

		if (!has_text(step, BERTH_COMMENT_BOX) || !has_text(step, turn->token))
			continue;
		if (has_text(step, STAND_IN_NAME))
			found.has_stand_in |= started;
		else
			*(started ? &found.runs : &found.waits) = true;
	}
	slurm_free_job_step_info_response_msg(steps);
	return found;
}

/*
 * A step that waits, as for memory, drops off Slurm's list whenever it tries again. So an idle step
 * with its comment holds the box until this process ends, and others can have their turns.
 */
static void watch_launch(struct turn *turn, const char *comment, int srun_lives)
{
	int pause = FIRST_PAUSE_MILLISECONDS;
	bool stood_in = false;

	while (pause_while_open(srun_lives, &pause)) {
		struct listing found = look_for_step(turn);

		if (found.runs)
			return;
		if (found.waits && !stood_in)
			start_idle_step(turn->job, (const char *[]){ comment, STAND_IN_NAME });
		stood_in |= found.waits;
		if (found.has_stand_in)
			turn_end(turn);
	}
}

void turn_end_at_launch(struct turn *turn, const char *comment)
{
	int srun_lives[2];

	make_pipe(srun_lives, 0);
	if (!fork_detached()) {
		close(srun_lives[0]);
		turn_end(turn);
		return;
	}
	close(srun_lives[1]);
	watch_launch(turn, comment, srun_lives[0]);
	_exit(EXIT_SUCCESS);
}
