/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/controller.h"

#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "cli/installation.h"

#define START_SECONDS 300
#define LOG_BYTES 65536 /* of a longer log, only the beginning and the end are read */

FILE *controller_open(const struct controller *controller, const char *name)
{
	char *path = format_text("%s/%s", controller->folder, name);
	FILE *file = fopen(path, "re");

	if (!file)
		err(EXIT_FAILURE, "%s", path);
	free(path);
	return file;
}

bool next_event(FILE *events, struct replay_event *event)
{
	size_t length = fread(event, 1, sizeof(*event), events);

	if (length < sizeof(*event))
		fseek(events, -(long)length, SEEK_CUR);
	return length == sizeof(*event);
}

char *controller_errors(const struct controller *controller)
{
	FILE *log = controller_open(controller, LOG_FILE);
	char *line = NULL, *errors = NULL;
	size_t capacity = 0;
	bool has_skipped = false;

	while (getline(&line, &capacity, log) > 0) {
		char *error = strcasestr(line, "error: ");

		if (!error)
			error = strstr(line, "fatal: ");
		if (error)
			append_item(&errors, "\n", trim(strchr(error, ' ')));
		else if (strstr(line, "symbol lookup error"))
			append_item(&errors, "\n", trim(line));
		if (!has_skipped && ftell(log) > 2L * LOG_BYTES)
			has_skipped = fseek(log, -LOG_BYTES, SEEK_END) == 0;
	}
	free(line);
	fclose(log);
	return errors;
}

void controller_start(struct controller *controller, const struct setup *setup)
{
	const char *arguments[] = { setup->sandbox->slurmctld, "-D", "-i", NULL };

	*controller = (struct controller){ .folder = write_setup(setup),
					   .began = seconds_now(),
					   .reached = -1 };
	controller->events = controller_open(controller, EVENT_FILE);
	controller->pid = spawn(&(struct daemon){ arguments, controller->folder,
						  LOOPBACK_LIBRARY ":" REPLAY_LIBRARY });
}

/* Without its libraries it would be an ordinary controller, on the machine's own address. */
static void check_start(const struct controller *controller)
{
	char *errors = controller_errors(controller);

	if (errors && strstr(errors, "cannot be preloaded"))
		errx(EXIT_FAILURE, "slurmctld cannot be confined:\n%s", errors);
	if (seconds_now() > controller->began + START_SECONDS)
		errx(EXIT_FAILURE, "the private slurmctld did not start in %d seconds",
		     START_SECONDS);
	free(errors);
}

char *controller_poll(struct controller *controller)
{
	bool has_events = false;
	char *errors;

	if (!controller->pid)
		return NULL;
	for (struct replay_event event; next_event(controller->events, &event); has_events = true) {
		if (event.kind == EVENT_STATE)
			controller->reached = event.time;
		controller->backfill_cycles += event.kind == EVENT_BACKFILL;
		controller->is_finished |= event.kind == EVENT_FINISHED;
	}
	if (has_events && !controller->plugin)
		controller->plugin = mapped_library(controller->pid, PLUGIN_LIBRARY);
	if (has_ended(controller->pid)) {
		controller->pid = 0;
		errors = controller_errors(controller);
		return errors ? errors : format_text("it ended without a message");
	}
	if (has_events && !controller->plugin)
		errx(EXIT_FAILURE, "slurmctld has no " PLUGIN_LIBRARY " loaded");
	if (!controller->plugin)
		check_start(controller);
	if (controller->is_finished)
		controller_end(controller);
	return NULL;
}

char *controller_wait(struct controller *controller)
{
	char *errors;

	while (!(errors = controller_poll(controller)) && !controller->is_finished)
		pause_briefly();
	return errors;
}

void controller_pause(struct controller *controller, bool is_paused)
{
	if (controller->pid && is_paused != controller->is_paused)
		kill(controller->pid, is_paused ? SIGSTOP : SIGCONT);
	controller->is_paused = is_paused;
}

void controller_end(struct controller *controller)
{
	if (controller->pid) {
		kill(controller->pid, SIGKILL);
		waitpid(controller->pid, NULL, 0);
	}
	if (controller->events)
		fclose(controller->events);
	controller->pid = 0;
	controller->events = NULL;
}
