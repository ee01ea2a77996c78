/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs several controllers side by side, so that all have come equally far when time is up. */
#ifndef BERTH_CLI_TRY_LOCKSTEP_H
#define BERTH_CLI_TRY_LOCKSTEP_H

#include "cli/try/controller.h"

#define MAX_RUNS 8

struct run {
	const char *name;
	const char *plugin; /* the library that it must have loaded */
	struct controller controller;
};

struct lockstep {
	struct run runs[MAX_RUNS]; /* all started */
	size_t count;
	double deadline; /* by seconds_now() */
	int64_t least;	 /* each must reach this time, whatever the deadline */
	bool one_cycle;	 /* a run is over after its first backfill cycle */
	int64_t length;	 /* if not 0, progress is shown against this many simulated seconds */
};

/* Ends every run. Returns the one that was furthest behind, or NULL if all finished. */
const struct run *run_in_lockstep(struct lockstep *lockstep);

/* Writes a line on standard error, with the seconds since the first. */
PRINTF_LIKE(1, 2) void show_progress(const char *format, ...);

#endif
