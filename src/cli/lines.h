/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a user's text file, gzipped or not, and says where it is wrong. */
#ifndef BERTH_CLI_LINES_H
#define BERTH_CLI_LINES_H

#include <stdbool.h>
#include <zlib.h>

#include "cli/support.h"

#define MAX_LINE_BYTES (1 << 20)

struct lines {
	struct place place; /* of the last line read */
	gzFile file;
	char *buffer;
};

/* Sets errno on failure. Places point to `path`, so it must outlive them. */
bool lines_open(struct lines *lines, const char *path);

/* The next line without its ending, valid until the next call; NULL after the last. */
char *lines_next(struct lines *lines);

/* Closes the file, and frees the buffer. */
void lines_close(struct lines *lines);

#endif
