/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Holds back what is said, since the verdict must come before its reasons. */
#ifndef BERTH_CLI_WHY_CAPTURE_H
#define BERTH_CLI_WHY_CAPTURE_H

#include <stdio.h>

#include "cli/why/torus.h"

struct capture {
	FILE *before;
	char *text;
	size_t size;
};

/* Turns standard output into memory. The struct must stay where it is. Captures may nest. */
void capture_begin(struct capture *capture);

/* Turns it back. The caller frees the text, which has no newline at its end. */
char *capture_end(struct capture *capture);

/* tell_block() for those nodes. Its words go to *text, which the caller frees, if that is not NULL.
 */
enum block_outcome quiet_block(const struct job_trial *trial, const uint64_t *nodes, char **text);

#endif
