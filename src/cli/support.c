/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/support.h"

#include <ctype.h>
#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/printable.h"
#include "core/array.h"

void *allocated(void *memory)
{
	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	return memory;
}

void *grow_array(void *array, size_t count, size_t element_size)
{
	return allocated(berth_array_grow(array, count, count + 1, element_size));
}

char *format_arguments(const char *format, va_list arguments)
{
	char *text;

	return allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *format_text(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = format_arguments(format, arguments);
	va_end(arguments);
	return text;
}

char *copy_text(const char *text)
{
	return text ? allocated(strdup(text)) : NULL;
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
	berth_make_printable(cause);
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

char *path_beside(const char *path, const char *name)
{
	return format_text("%.*s%s", (int)(basename(path) - path), path, name);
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

double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
