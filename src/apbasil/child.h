/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs one program, and takes its output. */
#ifndef BERTH_APBASIL_CHILD_H
#define BERTH_APBASIL_CHILD_H

#include "apbasil/link.h"

struct child {
	const char *const *arguments; /* the first is the program's path */
	const char *input;
	/* Given its output piece by piece; false ends the program. May be NULL. */
	bool (*take_output)(void *context, const char *bytes, size_t size);
	void *context;

	bool started;
	char trouble[BERTH_BASIL_MESSAGE_SIZE]; /* empty if it exited with 0, or was told to end */
};

/* Runs the program without a shell, and returns once it is reaped. */
void run_child(const struct alps_link *link, struct child *child);

#endif
