/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What every fuzzer needs. A failed assert() is a finding. */
#ifndef BERTH_TESTS_FUZZ_H
#define BERTH_TESTS_FUZZ_H

#undef NDEBUG
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/printable.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Takes the first byte, which chooses one of `count`: '0' the first, '1' the second, ... */
static inline unsigned take_choice(const uint8_t **data, size_t *size, unsigned count)
{
	if (!*size)
		return 0;
	--*size;
	return (uint8_t)(*(*data)++ - '0') % count;
}

/* Up to the first zero byte, and with nothing to spare after it. The caller frees it. */
static inline char *text_from(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);

	assert(text);
	return text;
}

static inline bool is_printable(const char *text)
{
	for (size_t length; (length = berth_printable_length(text));)
		text += length;
	return !*text;
}

/* This fuzzer's own folder, under the current one. It ends in a slash. */
static inline const char *scratch_folder(void)
{
	static char folder[64];

	if (!*folder) {
		snprintf(folder, sizeof(folder), "%s-scratch/", program_invocation_short_name);
		mkdir(folder, S_IRWXU);
	}
	return folder;
}

/* Writes a file there, or with no data removes it. The path lasts until the next call. */
static inline const char *scratch_file(const char *name, const void *data, size_t size)
{
	static char path[128];

	snprintf(path, sizeof(path), "%s%s", scratch_folder(), name);
	unlink(path);
	if (data) {
		int file = open(path, O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
		ssize_t written = write(file, data, size);

		assert(written == (ssize_t)size);
		close(file);
	}
	return path;
}

#endif
