/* SPDX-License-Identifier: GPL-2.0-or-later */
/* sbatch's options as text, each from the last place that sets it. */
#ifndef BERTH_CLI_WHY_SETTINGS_H
#define BERTH_CLI_WHY_SETTINGS_H

#include <stddef.h>

/* A later one overrides an earlier one. */
enum origin {
	NOWHERE,
	EARLIER_PART,
	SCRIPT,
	ENVIRONMENT,
	COMMAND_LINE,
};

struct setting {
	char *name;  /* the long one */
	char *value; /* empty for an option that has none */
	enum origin origin;
};

/* Those of a job, or of one part of a heterogeneous job. */
struct settings {
	struct setting *at;
	size_t count;
	char *foreign; /* the names of options that are not sbatch's own; or NULL */
};

/* Those of each part; the caller frees the array. argv[0] is passed over. Exits at a mistake. */
struct settings *settings_read(int argc, char **argv, size_t *count);

/* The name must be one of sbatch's. Its value is NULL if it is not set. */
const struct setting *setting_called(const struct settings *settings, const char *name);

#endif
