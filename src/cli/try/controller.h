/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Private slurmctlds, each at work on a plan. */
#ifndef BERTH_CLI_TRY_CONTROLLER_H
#define BERTH_CLI_TRY_CONTROLLER_H

#include <stdio.h>

#include "cli/try/setup.h"

#define PLUGIN_LIBRARY "select_cons_tres.so"

struct controller {
	char *folder; /* it and its files last as long as the sandbox */
	pid_t pid;    /* 0 once it has ended */
	FILE *events;
	double began;
	bool is_paused;
	char *plugin;	 /* the select plugin that it has loaded; NULL until its first event */
	int64_t reached; /* all has happened up to this time, or this job when screening; or -1 */
	size_t backfill_cycles;
	bool is_finished;
};

/* Returns at once. */
void controller_start(struct controller *controller, const struct setup *setup);

/* Takes note of its progress. If it has died, returns its errors, one a line; the caller frees. */
char *controller_poll(struct controller *controller);

/* Likewise, until it has finished or died. */
char *controller_wait(struct controller *controller);

/* Keeps it from using the processor, or lets it go on. */
void controller_pause(struct controller *controller, bool is_paused);

/* Kills it, if it is alive. */
void controller_end(struct controller *controller);

/* The errors in its log, one a line, or NULL. The caller frees them. */
char *controller_errors(const struct controller *controller);

/* Opens one of the files in its folder for reading, or exits. */
FILE *controller_open(const struct controller *controller, const char *name);

/* False if a file of events has no whole one more, so far. */
bool next_event(FILE *events, struct replay_event *event);

#endif
