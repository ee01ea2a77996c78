/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What all the private controllers share: a folder, two ports and a munged. */
#ifndef BERTH_CLI_TRY_SANDBOX_H
#define BERTH_CLI_TRY_SANDBOX_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct sandbox {
	char *folder; /* also the working directory */
	char *user;
	char *slurmctld;
	char *no_op; /* a program that does nothing */
	uint16_t controller_port;
	uint16_t node_port; /* nothing ever listens here */
};

/* Returns in a new process, watched by the supervisor. */
void sandbox_open(struct sandbox *sandbox);

/* Runs a program that dies with this process. Its output replaces the file `log`. */
pid_t spawn(const char *const *argv, const char *log);

/* Reaps the child if it has ended. */
bool has_ended(pid_t child);

/* Between two looks at a daemon. */
void pause_briefly(void);

#endif
