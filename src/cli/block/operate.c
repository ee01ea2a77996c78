/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Leaves an operator's command where slurmctld looks for them, and waits for the answer. */

#include "cli/block/operate.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.h"
#include <berth/torus_command.h>

#include "cli/text.h"

#define TIMEOUT_SECONDS 30
#define PAUSE_MICROSECONDS 20000

/* Returns the path of the draft, which gives the command and its answer their names. */
static char *post(const struct block_model *model, const char *text)
{
	const slurm_conf_t *conf = model->live->conf;
	char *draft = format_text("%s/" BERTH_TORUS_FOLDER "/XXXXXX", conf->state_save_location);
	int fd = mkstemp(draft);
	char *path = format_text("%s" BERTH_COMMAND_SUFFIX, draft);

	if (fd < 0)
		refuse(EXIT_FAILURE,
		       "cannot write in %s/" BERTH_TORUS_FOLDER
		       ": %s; run this on the controller's host",
		       conf->state_save_location, strerror(errno));
	if (dprintf(fd, "%s\n", text) < 0 || fchmod(fd, S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH) ||
	    close(fd) || rename(draft, path)) {
		int failure = errno;

		unlink(draft);
		refuse(EXIT_FAILURE, "cannot write %s: %s", path, strerror(failure));
	}
	free(path);
	return draft;
}

static void await_answer(const char *stem)
{
	char *command = format_text("%s" BERTH_COMMAND_SUFFIX, stem);
	char *path = format_text("%s" BERTH_ANSWER_SUFFIX, stem);
	double deadline = seconds_now() + TIMEOUT_SECONDS;
	char answer[256] = "";
	FILE *file;

	while (!(file = fopen(path, "r"))) {
		if (seconds_now() > deadline)
			refuse(EXIT_FAILURE, "slurmctld has not answered; %s",
			       unlink(command) ? "it has the command, so see its log"
					       : "the command is withdrawn");
		usleep(PAUSE_MICROSECONDS);
	}

	bool done = fgets(answer, sizeof(answer), file) && strcmp(answer, BERTH_ANSWER_DONE) == 0;

	fclose(file);
	unlink(path);
	if (!done)
		refuse(EXIT_FAILURE, "slurmctld: %s", answer);
	free(command);
	free(path);
}

void operate(const struct block_model *model, const char *action,
	     const struct block_options *options)
{
	const slurm_conf_t *conf = model->live->conf;
	char *text = format_text("%s", action);
	struct berth_block_command command;

	if (geteuid() && geteuid() != conf->slurm_user_id)
		refuse(EXIT_FAILURE, "%s is for operators: run it as root or as SlurmUser", action);
	for (int i = 0; i < options->word_count; i++)
		append_item(&text, " ", options->words[i]);

	const char *cause = berth_block_command_parse(model->site, text, &command);

	if (cause)
		refuse(EXIT_USAGE, "'%s': %s", text, cause);

	char *stem = post(model, text);

	await_answer(stem);
	for (size_t i = 0; i < model->job_count; i++)
		if (berth_block_command_ends_job(model->site, &command, &model->jobs[i]->place))
			say("Job %u is ended.", model->jobs[i]->id);
	free(stem);
	free(text);
}
