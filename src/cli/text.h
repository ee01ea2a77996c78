/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes the text that people see. */
#ifndef BERTH_CLI_TEXT_H
#define BERTH_CLI_TEXT_H

#include <stdint.h>
#include <stdio.h>

#include "cli/support.h"

/* A copy in which '?' stands for each control character or bad UTF-8 byte. The caller frees it. */
char *printable(const char *text);

/* Prints one line, made printable. */
PRINTF_LIKE(1, 2) void say(const char *format, ...);

/* Like errx(), for a message that quotes what someone typed. */
PRINTF_LIKE(2, 3) __attribute__((noreturn)) void refuse(int status, const char *format, ...);

/* Writes printable text, escaped for an XML element or attribute. */
void put_xml(FILE *out, const char *text);

/* Opens it for writing, or exits. */
FILE *create_file(const char *path);

/* Closes it, and exits if anything could not be written. */
void finish_file(FILE *out, const char *path);

/* Exits if standard output could not be written. */
void finish_output(void);

struct short_text {
	char text[64];
};

/* Exact, and as sbatch reads it: "48G", "1500M". */
struct short_text memory_text(uint64_t megabytes);

/* In local time: "2027-01-04 14:20:05". */
struct short_text date_text(int64_t seconds);

/* "1 node", "2 nodes". */
struct short_text counted(uint64_t count, const char *noun);

#endif
