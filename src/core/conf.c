/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The syntax: from bytes to lines of pairs. */
#include "berth/conf.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/array.h"

#define BLANKS " \t\v\f"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define KEY_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
#define INCLUDE "Include"

struct reader {
	FILE *file;
	size_t bytes;
	unsigned long lines_read;
	struct berth_conf_pair place; /* what a mistake is blamed on */
	char *text;		      /* the current line, with its continuations */
	size_t length;
	struct berth_conf *conf;
	struct berth_conf_error *error;
};

#define FAIL(reader, ...) berth_conf_fail(&(reader)->place, (reader)->error, __VA_ARGS__)

static bool is_blank(char letter)
{
	return letter && strchr(BLANKS, letter);
}

/* Adds the file's next line to the text, without its ending. */
static bool read_line(struct reader *reader)
{
	bool after_return = false;

	reader->place.line = ++reader->lines_read;
	for (int byte; (byte = getc(reader->file)) != EOF;) {
		if (++reader->bytes > BERTH_CONF_MAX_FILE_BYTES)
			return FAIL(reader, "the file is longer than %d bytes",
				    BERTH_CONF_MAX_FILE_BYTES);
		if (byte == '\n')
			break;
		if (byte == '\0')
			return FAIL(reader, "this is not ASCII or UTF-8 text: it has a zero byte");
		if (after_return && byte != '\r')
			return FAIL(reader, "lines must end in LF or CR LF, not in CR alone");
		if (reader->length == BERTH_CONF_MAX_LINE_BYTES)
			return FAIL(reader, "the line is longer than %d bytes",
				    BERTH_CONF_MAX_LINE_BYTES);
		after_return = byte == '\r';
		if (!after_return)
			reader->text[reader->length++] = (char)byte;
	}
	reader->text[reader->length] = '\0';
	if (!ferror(reader->file))
		return true;
	reader->place.line = 0;
	return FAIL(reader, "%s", strerror(errno));
}

/* Drops the comment and the escapes of the text from `start`. True if the line is continued. */
static bool tidy_line(struct reader *reader, size_t start)
{
	char *to = reader->text + start;
	const char *from = to;
	bool continues = false;

	if (strncmp(from, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
		from += strlen(BYTE_ORDER_MARK);
	while (*from && *from != '#') {
		if (*from == '\\') {
			size_t blanks = strspn(++from, BLANKS);

			continues = from[blanks] == '\0' || (blanks && from[blanks] == '#');
			if (continues)
				break;
		}
		*to++ = *from++;
	}
	*to = '\0';
	reader->length = (size_t)(to - reader->text);
	return continues;
}

static bool read_whole_line(struct reader *reader)
{
	unsigned long first = reader->lines_read + 1;
	size_t start;

	reader->length = 0;
	do {
		start = reader->length;
		if (!read_line(reader))
			return false;
	} while (tidy_line(reader, start));
	while (reader->length > 0 && is_blank(reader->text[reader->length - 1]))
		reader->text[--reader->length] = '\0';
	reader->place.line = first;
	return true;
}

/* The key and the value share one allocation. */
static bool add_pair(struct reader *reader, const char *key, size_t key_length, const char *value,
		     size_t value_length)
{
	struct berth_conf *conf = reader->conf;
	struct berth_conf_pair *pairs = berth_array_grow((void *)conf->pairs, conf->npairs,
							 conf->npairs + 1, sizeof(*pairs));
	char *copy;

	if (!pairs)
		return FAIL(reader, "out of memory");
	conf->pairs = pairs;
	copy = calloc(key_length + value_length + 2, 1);
	if (!copy)
		return FAIL(reader, "out of memory");
	pairs[conf->npairs++] = (struct berth_conf_pair){
		.key = memcpy(copy, key, key_length),
		.value = memcpy(copy + key_length + 1, value, value_length),
		.path = conf->path,
		.line = reader->place.line,
	};
	return true;
}

/* Reads the pair at *cursor, and moves past it. */
static bool parse_pair(struct reader *reader, const char **cursor)
{
	const char *key = *cursor;
	size_t key_length = strspn(key, KEY_LETTERS), value_length;
	const char *value = key + key_length + strspn(key + key_length, BLANKS);

	if (key_length == 0 || *value != '=')
		return FAIL(reader, "expected Key=Value, found '%.*s'", (int)strcspn(key, BLANKS),
			    key);
	value += 1 + strspn(value + 1, BLANKS);
	if (*value == '"') {
		value_length = strcspn(++value, "\"");
		if (value[value_length] != '"')
			return FAIL(reader, "the quote after %.*s= is never closed",
				    (int)key_length, key);
		*cursor = value + value_length + 1;
	} else {
		value_length = strcspn(value, BLANKS);
		*cursor = value + value_length;
	}
	return add_pair(reader, key, key_length, value, value_length);
}

static bool parse_line(struct reader *reader)
{
	const char *cursor = reader->text + strspn(reader->text, BLANKS);
	size_t keyword = strlen(INCLUDE);

	if (strncasecmp(cursor, INCLUDE, keyword) == 0 && is_blank(cursor[keyword])) {
		const char *path = cursor + keyword + strspn(cursor + keyword, BLANKS);

		return add_pair(reader, cursor, keyword, path, strlen(path));
	}
	for (; *cursor; cursor += strspn(cursor, BLANKS))
		if (!parse_pair(reader, &cursor))
			return false;
	return true;
}

/* Left until the pairs have stopped moving. */
static bool group_into_lines(struct reader *reader)
{
	struct berth_conf *conf = reader->conf;
	struct berth_conf_line *lines = calloc(conf->npairs + 1, sizeof(*lines));

	if (!lines)
		return FAIL(reader, "out of memory");
	for (size_t i = 0; i < conf->npairs; i++) {
		if (i == 0 || conf->pairs[i].line != conf->pairs[i - 1].line)
			lines[conf->nlines++].pairs = &conf->pairs[i];
		lines[conf->nlines - 1].npairs++;
	}
	conf->lines = lines;
	return true;
}

static bool parse_file(struct reader *reader)
{
	if (!reader->text || !reader->conf || !(reader->conf->path = strdup(reader->place.path)))
		return FAIL(reader, "out of memory");
	while (!feof(reader->file))
		if (!read_whole_line(reader) || !parse_line(reader))
			return false;
	return group_into_lines(reader);
}

/* Closes the file. If it is NULL, errno says why. */
static struct berth_conf *read_stream(FILE *file, const char *path, struct berth_conf_error *error)
{
	struct reader reader = { .file = file, .place.path = path, .error = error };

	if (!file) {
		int cause = errno;

		FAIL(&reader, "%s", strerror(cause));
		error->no_file = cause == ENOENT;
		return NULL;
	}
	reader.text = calloc(BERTH_CONF_MAX_LINE_BYTES + 1, 1);
	reader.conf = calloc(1, sizeof(*reader.conf));
	if (!parse_file(&reader)) {
		berth_conf_destroy(reader.conf);
		reader.conf = NULL;
	}
	free(reader.text);
	fclose(file);
	return reader.conf;
}

struct berth_conf *berth_conf_read(const char *path, struct berth_conf_error *error)
{
	return read_stream(fopen(path, "re"), path, error);
}

struct berth_conf *berth_conf_parse(const char *text, const char *path,
				    struct berth_conf_error *error)
{
	return read_stream(fmemopen((char *)text, strlen(text), "r"), path, error);
}

void berth_conf_destroy(struct berth_conf *conf)
{
	if (!conf)
		return;
	for (size_t i = 0; i < conf->npairs; i++)
		free((void *)conf->pairs[i].key);
	free((void *)conf->pairs);
	free((void *)conf->lines);
	free((void *)conf->path);
	free(conf);
}
