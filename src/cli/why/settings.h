/* SPDX-License-Identifier: GPL-2.0-or-later */
/* sbatch's options as text, each from the last place that sets it. */
#ifndef BERTH_CLI_WHY_SETTINGS_H
#define BERTH_CLI_WHY_SETTINGS_H

#include <stddef.h>

/* A later one overrides an earlier one. */
enum origin {
	NOWHERE,
	SCRIPT,
	ENVIRONMENT,
	COMMAND_LINE,
};

struct setting {
	char *name;  /* the long one */
	char *value; /* empty for an option that has none */
	enum origin origin;
};

struct settings {
	struct setting *at;
	size_t count;
};

/* Exits with a message at an option that sbatch does not have. argv[0] is passed over. */
void settings_read(struct settings *settings, int argc, char **argv);

/* The name must be one of sbatch's. Its value is NULL if it is not set. */
const struct setting *setting_called(const struct settings *settings, const char *name);

#endif
