/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Small tools for a short-lived program: each either succeeds or exits with a message. */
#ifndef BERTH_CLI_SUPPORT_H
#define BERTH_CLI_SUPPORT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

/* Adds a zeroed element to an array that starts out NULL, and evaluates to its address. */
#define APPEND(array, count) \
	((array) = grow_array(array, count, sizeof(*(array))), &(array)[(count)++])

/* For APPEND(): the array, with room for one more element. */
void *grow_array(void *array, size_t count, size_t element_size);

/* Passes on the result of an allocation. */
__attribute__((returns_nonnull)) void *allocated(void *memory);

/* Formats as printf() does. The caller frees the text. */
PRINTF_LIKE(1, 2) char *format_text(const char *format, ...);

/* Like format_text(), for a list of arguments. */
PRINTF_LIKE(1, 0) char *format_arguments(const char *format, va_list arguments);

/* NULL stays NULL. The caller frees the copy. */
char *copy_text(const char *text);

/* Adds to a list with `separator` between its items. An empty list is NULL. */
void append_item(char **list, const char *separator, const char *item);

struct place {
	const char *path;
	unsigned long line; /* from 1; 0 stands for the whole file */
};

/* Prints "path:line: cause", with the cause made printable, and exits. */
PRINTF_LIKE(2, 3) _Noreturn void fail_at(struct place place, const char *format, ...);

/* Ignores letter case, as Slurm does. */
bool starts_with(const char *text, const char *prefix);

/* Likewise. `words` has spaces between its words. */
bool is_one_of(const char *word, const char *words);

/* The path of `name` in the folder that holds `path`. The caller frees it. */
char *path_beside(const char *path, const char *name);

/* Cuts white space from both ends, in place. */
char *trim(char *text);

/* Counts from an arbitrary moment. */
double seconds_now(void);

#endif
