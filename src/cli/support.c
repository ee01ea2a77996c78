/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/support.h"

#include <ctype.h>
#include <err.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void *allocated(void *memory)
{
	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	return memory;
}

void *grow_array(void *array, size_t count, size_t element_size)
{
	bool is_full = (count & (count - 1)) == 0; /* capacities are powers of two */

	if (is_full)
		array = allocated(reallocarray(array, count ? 2 * count : 1, element_size));
	memset((char *)array + count * element_size, 0, element_size);
	return array;
}

char *format_text(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	return allocated(text);
}

void append_item(char **list, const char *separator, const char *item)
{
	char *longer = format_text("%s%s%s", *list ? *list : "", *list ? separator : "", item);

	free(*list);
	*list = longer;
}

void fail_at(struct place place, const char *format, ...)
{
	char cause[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	if (place.line)
		errx(EXIT_FAILURE, "%s:%lu: %s", place.path, place.line, cause);
	errx(EXIT_FAILURE, "%s: %s", place.path, cause);
}

bool starts_with(const char *text, const char *prefix)
{
	return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

bool is_one_of(const char *word, const char *words)
{
	while (words && *words) {
		size_t length = strcspn(words, " ");

		if (length == strlen(word) && strncasecmp(words, word, length) == 0)
			return true;
		words += length + strspn(words + length, " ");
	}
	return false;
}

static const char *last_component(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

char *path_beside(const char *path, const char *name)
{
	return format_text("%.*s%s", (int)(last_component(path) - path), path, name);
}

char *trim(char *text)
{
	size_t length = strlen(text);

	while (length > 0 && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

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

char *mapped_library(pid_t process, const char *name)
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

		if (!path || !starts_with(last_component(path), name))
			continue;
		rest = last_component(path) + strlen(name);
		if (!*rest || strcmp(rest, DELETED_MARK) == 0)
			found = format_text("%s", path);
	}
	fclose(maps);
	free(line);
	free(maps_path);
	return found;
}

double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
