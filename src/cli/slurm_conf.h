/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A site's slurm.conf, gres.conf and topology.conf, with their Include lines followed. */
#ifndef BERTH_CLI_SLURM_CONF_H
#define BERTH_CLI_SLURM_CONF_H

#include "berth/conf.h"
#include "cli/support.h"

enum conf_file {
	SLURM_CONF,
	GRES_CONF,
	TOPOLOGY_CONF,
	CONF_FILES
};

extern const char *const conf_file_names[CONF_FILES];

struct setting {
	char *key;
	char *value;
};

/* One global setting, or one record such as a NodeName line. It has at least one setting. */
struct statement {
	enum conf_file file;
	struct place place;
	struct setting *settings;
	size_t nsettings;
};

struct conf {
	struct statement *statements;
	size_t nstatements;
	char **paths; /* what the places point to */
	size_t npaths;
};

/* Reads a slurm.conf, and the gres.conf and topology.conf beside it if there are any. */
bool conf_read(struct conf *conf, const char *path, struct berth_conf_error *error);

/* Adds a line that has no Include. */
void conf_add_line(struct conf *conf, enum conf_file file, struct place place, const char *text);

/* The last global setting with this key, or NULL. */
const struct setting *conf_find(const struct conf *conf, const char *key);

/* Whether its first key is one of these, such as "NodeName PartitionName", in any case. */
bool statement_is(const struct statement *statement, const char *first_keys);

/* Frees its settings, but not the struct. */
void statement_free(struct statement *statement);

/* Frees its key and value, but not the struct. */
void setting_free(struct setting *setting);

#endif
