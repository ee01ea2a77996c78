/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The library's end of protocol.h. Any failure ends the controller. */
#ifndef BERTH_CLI_TRY_REPLAY_FILES_H
#define BERTH_CLI_TRY_REPLAY_FILES_H

#include <stdbool.h>
#include <stdio.h>

#include "cli/try/replay/protocol.h"

struct planned_job {
	struct job_numbers numbers;
	uint32_t index;
	char *partition, *gpu_type, *constraint; /* each may be empty */
};

/* Opens one of the protocol's files. */
FILE *open_replay_file(const char *name, const char *mode);

/* Comes before those below. */
struct replay_plan read_plan(void);

/* The next job, valid until the next call; NULL after the last. */
const struct planned_job *read_planned_job(void);

/* Stamps it with the simulated time. */
void add_event(struct replay_event event);

/* Lets `berth try` see the events so far. */
void flush_events(void);

#endif
