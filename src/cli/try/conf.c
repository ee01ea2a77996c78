/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/conf.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_INCLUDE_DEPTH 16
#define BLANKS " \t\v\f"
#define RECORD_KEYS "NodeName NodeSet PartitionName DownNodes FrontendName PowerAction"

const char *const conf_file_names[CONF_FILES] = { "slurm.conf", "gres.conf", "topology.conf" };

struct reader {
	struct conf *conf;
	enum conf_file file;
	const char *main_path;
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

/* Reads the pair at *cursor, and moves on to the next. */
static struct setting parse_setting(const char **cursor, struct place place)
{
	const char *key = *cursor, *value = key;
	size_t key_length, value_length;

	while (isalnum((unsigned char)*value) || *value == '_')
		value++;
	key_length = (size_t)(value - key);
	value += strspn(value, BLANKS);
	if (key_length == 0 || *value != '=')
		fail_at(place, "expected Key=Value, found '%.*s'", (int)strcspn(key, BLANKS), key);
	value += 1 + strspn(value + 1, BLANKS);

	if (*value == '"') {
		value_length = strcspn(++value, "\"");
		if (value[value_length] != '"')
			fail_at(place, "the quote after %.*s= is never closed", (int)key_length,
				key);
		*cursor = value + value_length + 1;
	} else {
		value_length = strcspn(value, BLANKS);
		*cursor = value + value_length;
	}
	*cursor += strspn(*cursor, BLANKS);
	return (struct setting){ allocated(strndup(key, key_length)),
				 allocated(strndup(value, value_length)) };
}

void conf_add_line(struct conf *conf, enum conf_file file, struct place place, const char *text)
{
	struct statement *statement = NULL;

	text += strspn(text, BLANKS);
	while (*text) {
		if (!statement || (file == SLURM_CONF && !statement_is(statement, RECORD_KEYS))) {
			statement = APPEND(conf->statements, conf->nstatements);
			statement->file = file;
			statement->place = place;
		}
		*APPEND(statement->settings, statement->nsettings) = parse_setting(&text, place);
	}
}

static void cut_comment(char *text)
{
	for (; *text; text++) {
		if (*text == '#') {
			*text = '\0';
			return;
		}
		if (*text == '\\' && text[1])
			text++;
	}
}

/* Joins the lines that end in a backslash. The caller frees the text; NULL ends the file. */
static char *next_whole_line(struct lines *lines, struct place *start)
{
	char *whole = NULL, *text;

	while ((text = lines_next(lines))) {
		size_t length;
		bool continues;

		if (!whole)
			*start = lines->place;
		cut_comment(text);
		trim(text);
		length = strlen(text);
		continues = length > 0 && text[length - 1] == '\\';
		if (continues)
			text[length - 1] = '\0';
		append_item(&whole, "", text);
		if (!continues)
			break;
	}
	return whole;
}

static char *path_beside(const char *path, const char *name)
{
	return format_text("%.*s%s", (int)(basename(path) - path), path, name);
}

static char *included_path(const struct reader *reader, const char *written, struct place place)
{
	const struct setting *cluster = conf_find(reader->conf, "ClusterName");
	const char *mark = strstr(written, "%c");
	char *name, *path;

	if (mark && !cluster)
		fail_at(place, "%%c needs a ClusterName line before it");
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

/* Takes over `path`. Sets errno on failure. */
static bool read_file(struct reader reader, char *path) /* NOLINT(misc-no-recursion): bounded */
{
	struct lines lines;
	struct place place;
	char *whole;

	*APPEND(reader.conf->paths, reader.conf->npaths) = path;
	if (!lines_open(&lines, path))
		return false;
	reader.depth++;
	while ((whole = next_whole_line(&lines, &place))) {
		char *text = trim(whole);
		size_t keyword = strlen("Include");

		if (starts_with(text, "Include") && isblank((unsigned char)text[keyword])) {
			char *included = included_path(&reader, trim(text + keyword), place);

			if (reader.depth > MAX_INCLUDE_DEPTH)
				fail_at(place,
					"Include lines go round in a circle, or over %d deep",
					MAX_INCLUDE_DEPTH);
			if (!read_file(reader, included))
				fail_at(place, "cannot include %s: %s", included, strerror(errno));
		} else {
			conf_add_line(reader.conf, reader.file, place, text);
		}
		free(whole);
	}
	lines_close(&lines);
	return true;
}

void conf_read(struct conf *conf, const char *path)
{
	for (enum conf_file file = SLURM_CONF; file < CONF_FILES; file++) {
		struct reader reader = { .conf = conf, .file = file, .main_path = path };
		char *file_path = file == SLURM_CONF ? format_text("%s", path)
						     : path_beside(path, conf_file_names[file]);

		if (!read_file(reader, file_path) && (file == SLURM_CONF || errno != ENOENT))
			fail_at((struct place){ .path = file_path }, "%s", strerror(errno));
	}
}
