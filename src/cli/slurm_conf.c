/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm_conf.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/host_syntax.h"

#define MAX_INCLUDE_DEPTH 16
#define MAX_FILES 10000 /* a few that include each other many times would never end */
#define RECORD_KEYS "NodeName NodeSet PartitionName DownNodes FrontendName PowerAction"

const char *const conf_file_names[CONF_FILES] = { "slurm.conf", "gres.conf", "topology.conf" };

struct reader {
	struct conf *conf;
	enum conf_file file;
	const char *main_path;
	struct berth_conf_error *error;
	int depth;
};

bool statement_is(const struct statement *statement, const char *first_keys)
{
	return statement->file == SLURM_CONF && is_one_of(statement->settings[0].key, first_keys);
}

void setting_free(struct setting *setting)
{
	free(setting->key);
	free(setting->value);
}

void statement_free(struct statement *statement)
{
	for (size_t i = 0; i < statement->nsettings; i++)
		setting_free(&statement->settings[i]);
	free(statement->settings);
}

const struct setting *conf_find(const struct conf *conf, const char *key)
{
	for (size_t i = conf->nstatements; i-- > 0;)
		if (statement_is(&conf->statements[i], key))
			return conf->statements[i].settings;
	return NULL;
}

static void add_pairs(struct conf *conf, enum conf_file file, struct place place,
		      const struct berth_conf_line *line)
{
	struct statement *statement = NULL;

	for (size_t i = 0; i < line->npairs; i++) {
		if (!statement || (file == SLURM_CONF && !statement_is(statement, RECORD_KEYS))) {
			statement = APPEND(conf->statements, conf->nstatements);
			statement->file = file;
			statement->place = place;
		}
		*APPEND(statement->settings, statement->nsettings) =
			(struct setting){ format_text("%s", line->pairs[i].key),
					  format_text("%s", line->pairs[i].value) };
	}
}

void conf_add_line(struct conf *conf, enum conf_file file, struct place place, const char *text)
{
	struct berth_conf_error error;
	struct berth_conf *parsed = berth_conf_parse(text, place.path, &error);

	if (!parsed)
		errx(EXIT_FAILURE, "%s", error.text);
	add_pairs(conf, file, place, &parsed->lines[0]);
	berth_conf_destroy(parsed);
}

/* NULL if it has a %c that stands for nothing yet. */
static char *included_path(const struct reader *reader, const char *written)
{
	const char *mark = strstr(written, "%c");
	const struct setting *cluster = mark ? conf_find(reader->conf, "ClusterName") : NULL;
	char *name, *path;

	if (mark && !cluster)
		return NULL;
	name = mark ? format_text("%.*s%s%s", (int)(mark - written), written, cluster->value,
				  mark + 2)
		    : format_text("%s", written);
	if (name[0] != '/') {
		path = path_beside(reader->main_path, name);
		free(name);
		return path;
	}
	if (access(name, F_OK) == 0)
		return name;

	/* A copy of /etc/slurm on another machine still names the original folder. */
	for (const char *slash = name; slash; slash = strchr(slash + 1, '/')) {
		path = path_beside(reader->main_path, slash + 1);
		if (access(path, F_OK) == 0) {
			free(name);
			return path;
		}
		free(path);
	}
	return name;
}

static bool read_file(struct reader reader, char *path);

/* NOLINTNEXTLINE(misc-no-recursion): bounded */
static bool include(struct reader reader, const struct berth_conf_pair *pair)
{
	char *path;

	if (++reader.depth > MAX_INCLUDE_DEPTH)
		return berth_conf_fail(pair, reader.error,
				       "Include lines go round in a circle, or over %d deep",
				       MAX_INCLUDE_DEPTH);
	if (reader.conf->npaths > MAX_FILES)
		return berth_conf_fail(pair, reader.error, "more than %d files are included",
				       MAX_FILES);
	path = included_path(&reader, pair->value);
	if (!path)
		return berth_conf_fail(pair, reader.error,
				       "%%c needs a ClusterName line before it");
	if (access(path, R_OK) == 0)
		return read_file(reader, path);
	berth_conf_fail(pair, reader.error, "cannot include %s: %s", path, strerror(errno));
	free(path);
	return false;
}

static bool check_node_names(const struct berth_conf *file, struct berth_conf_error *error)
{
	for (size_t i = 0; i < file->npairs; i++) {
		const struct berth_conf_pair *pair = &file->pairs[i];
		const char *excess = berth_conf_is(pair, "NodeName Nodes")
					     ? berth_excess_of_hosts(pair->value)
					     : NULL;

		if (excess)
			return berth_conf_fail(pair, error, "%s %s", pair->key, excess);
	}
	return true;
}

/* Takes over `path`. */
static bool read_file(struct reader reader, char *path) /* NOLINT(misc-no-recursion): bounded */
{
	struct berth_conf *file = berth_conf_read(path, reader.error);
	bool is_good = file && check_node_names(file, reader.error);

	*APPEND(reader.conf->paths, reader.conf->npaths) = path;
	for (size_t i = 0; is_good && i < file->nlines; i++) {
		const struct berth_conf_line *line = &file->lines[i];

		if (berth_conf_is(line->pairs, "Include"))
			is_good = include(reader, line->pairs);
		else
			add_pairs(reader.conf, reader.file,
				  (struct place){ path, line->pairs->line }, line);
	}
	berth_conf_destroy(file);
	return is_good;
}

bool conf_read(struct conf *conf, const char *path, struct berth_conf_error *error)
{
	for (enum conf_file file = SLURM_CONF; file < CONF_FILES; file++) {
		struct reader reader = { conf, file, path, error, 0 };
		char *file_path = file == SLURM_CONF ? format_text("%s", path)
						     : path_beside(path, conf_file_names[file]);

		if (!read_file(reader, file_path) && (file == SLURM_CONF || !error->no_file))
			return false;
	}
	return true;
}
