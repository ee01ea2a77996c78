/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/installation.h"

#include <err.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support.h"

const char *install_prefix(void)
{
	static char *program;
	static const char *prefix;

	if (!prefix) {
		program = realpath("/proc/self/exe", NULL);
		if (!program)
			err(EXIT_FAILURE, "/proc/self/exe");
		prefix = dirname(dirname(program));
	}
	return prefix;
}

char *mapped_library_if(pid_t process, const char *name, bool (*is_wanted)(const char *path))
{
	char *maps_path = format_text("/proc/%d/maps", process);
	FILE *maps = fopen(maps_path, "re");
	char *line = NULL, *found = NULL;
	size_t capacity = 0;

	if (!maps)
		err(EXIT_FAILURE, "%s", maps_path);
	while (!found && getline(&line, &capacity, maps) > 0) {
		const char *path = strchr(trim(line), '/');
		const char *rest;

		if (!path || !starts_with(strrchr(path, '/') + 1, name))
			continue;
		rest = strrchr(path, '/') + 1 + strlen(name);
		if ((!*rest || strcmp(rest, DELETED_MARK) == 0) && (!is_wanted || is_wanted(path)))
			found = format_text("%s", path);
	}
	fclose(maps);
	free(line);
	free(maps_path);
	return found;
}

char *mapped_library(pid_t process, const char *name)
{
	return mapped_library_if(process, name, NULL);
}
