/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs parts of the berth command, which exit at bad input and leave their memory to that. */
#ifndef BERTH_TESTS_FUZZ_COMMAND_H
#define BERTH_TESTS_FUZZ_COMMAND_H

#include "fuzz.h"

/*
 * Calls `part` until it returns or exits, and then frees all that it has allocated. So a library
 * that keeps memory from its first use must have been used before. An exit must come with a
 * failing status and a printable message.
 */
void run_part(void (*part)(const uint8_t *data, size_t size), const uint8_t *data, size_t size);

/* What the command's files call in place of libc's. fuzz_access() sees only the scratch folder. */
int fuzz_access(const char *path, int mode);
_Noreturn void fuzz_exit(int status);
__attribute__((format(printf, 2, 3))) _Noreturn void fuzz_err(int status, const char *format, ...);
__attribute__((format(printf, 2, 3))) _Noreturn void fuzz_errx(int status, const char *format, ...);
__attribute__((format(printf, 1, 2))) void fuzz_warnx(const char *format, ...);

#endif
