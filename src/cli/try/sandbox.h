/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What all the private controllers share: a folder and a munged. */
#ifndef BERTH_CLI_TRY_SANDBOX_H
#define BERTH_CLI_TRY_SANDBOX_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define LOOPBACK_LIBRARY "berth_loopback.so"
#define REPLAY_LIBRARY "berth_replay.so"
#define LOG_FILE "log"

struct sandbox {
	char *folder; /* also the working directory */
	char *slurmctld;
	char *no_op;	    /* a program that does nothing */
	uint16_t node_port; /* nothing ever listens here */
};

/* Returns in a new process, watched by the supervisor. The umask must keep files private. */
void sandbox_open(struct sandbox *sandbox);

struct daemon {
	const char *const *arguments;
	const char *folder;    /* has its slurm.conf, and gets its output as LOG_FILE */
	const char *preloaded; /* names of libraries, with colons between */
};

/* Runs a program that dies with this process. None of SLURM_*, NOTIFY_SOCKET and the like is
 * passed on to it. */
pid_t spawn(const struct daemon *daemon);

/* A port of 127.0.0.1 that no other program will get. */
uint16_t reserve_port(void);

/* Reaps the child if it has ended. */
bool has_ended(pid_t child);

/* Between two looks at a daemon. */
void pause_briefly(void);

#endif
