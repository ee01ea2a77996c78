/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/doctor/process.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/support.h"

#define LISTEN_STATE "0A"

struct sockets {
	ino_t *inodes;
	size_t count;
};

static void add_listeners(struct sockets *sockets, const char *table, unsigned long port)
{
	FILE *file = fopen(table, "re");
	char line[512], local_port[8], state[8], inode[24];

	if (!file)
		return;
	while (fgets(line, sizeof(line), file))
		if (sscanf(line, "%*s %*[^:]:%7s %*s %7s %*s %*s %*s %*s %*s %23s", local_port,
			   state, inode) == 3 &&
		    strtoul(local_port, NULL, 16) == port && strcmp(state, LISTEN_STATE) == 0)
			*APPEND(sockets->inodes, sockets->count) = strtoull(inode, NULL, 10);
	fclose(file);
}

static bool is_slurmctld(const char *comm_path)
{
	FILE *file = fopen(comm_path, "re");
	char name[32];
	bool is;

	if (!file)
		return false;
	is = fgets(name, sizeof(name), file) && strcmp(name, "slurmctld\n") == 0;
	fclose(file);
	return is;
}

static bool holds_any(pid_t process, const struct sockets *sockets)
{
	char *pattern = format_text("/proc/%d/fd/*", process);
	glob_t descriptors = { 0 };
	struct stat status;
	bool holds = false;

	glob(pattern, GLOB_NOSORT, NULL, &descriptors);
	for (size_t i = 0; i < descriptors.gl_pathc; i++)
		if (stat(descriptors.gl_pathv[i], &status) == 0 && S_ISSOCK(status.st_mode))
			for (size_t j = 0; j < sockets->count; j++)
				holds |= status.st_ino == sockets->inodes[j];
	globfree(&descriptors);
	free(pattern);
	return holds;
}

pid_t find_slurmctld(unsigned long port)
{
	struct sockets sockets = { 0 };
	glob_t names = { 0 };
	pid_t found = HIDDEN_LISTENER;

	add_listeners(&sockets, "/proc/net/tcp", port);
	add_listeners(&sockets, "/proc/net/tcp6", port);
	if (sockets.count == 0)
		return NO_LISTENER;

	glob("/proc/[0-9]*/comm", GLOB_NOSORT, NULL, &names);
	for (size_t i = 0; i < names.gl_pathc && found == HIDDEN_LISTENER; i++) {
		pid_t process = (pid_t)strtol(names.gl_pathv[i] + strlen("/proc/"), NULL, 10);

		if (is_slurmctld(names.gl_pathv[i]) && holds_any(process, &sockets))
			found = process;
	}
	globfree(&names);
	free(sockets.inodes);
	return found;
}
