/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds out from /proc where Berth is, and which copy of a library a process runs. */
#ifndef BERTH_CLI_INSTALLATION_H
#define BERTH_CLI_INSTALLATION_H

#include <stdbool.h>
#include <sys/types.h>

/* The folder that holds bin/berth, wherever that has been moved. */
const char *install_prefix(void);

#define DELETED_MARK " (deleted)"

/* The path of the library of this name that a process has loaded, or NULL. It ends in
 * DELETED_MARK if the file has been removed or replaced since. The caller frees it. */
char *mapped_library(pid_t process, const char *name);
/* Likewise, but of several with one name, the first that is wanted. */
char *mapped_library_if(pid_t process, const char *name, bool (*is_wanted)(const char *path));

#endif
