/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The small files under StateSaveLocation. These calls wait for the disk, and need no lock. */
#ifndef BERTH_SLURM_TORUS_FILES_H
#define BERTH_SLURM_TORUS_FILES_H

#include <stdbool.h>

/* The whole text, for xfree(). NULL, with errno set, on failure. */
char *read_file(const char *path);

/* A crash leaves either the old text or the new. False, with errno set, on failure. */
bool replace_file(const char *path, const char *text);

#endif
