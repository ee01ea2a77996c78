/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Tells one build of a program from another, by the GNU build ids of its files. A *list* has a
 * line for each file: its id in hexadecimal, a space, and its path.
 */
#ifndef BERTH_SYSTEM_BINARIES_H
#define BERTH_SYSTEM_BINARIES_H

#include <limits.h>
#include <stdbool.h>

/* The section in which a plugin has the list of the Slurm that it was built for. */
#define BINARIES_SECTION ".berth.slurm"

/* Finds the first listed build that this process has not loaded, from whatever path. */
bool find_binary_not_loaded(const char *list, char path[PATH_MAX]);
/* Finds the first listed file that is there, but is another build. */
bool find_binary_replaced(const char *list, char path[PATH_MAX]);

#endif
