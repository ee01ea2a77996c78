/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads lists of hosts, such as "r[1-2]n[1-4],login". hostlist.c writes them. */
#ifndef BERTH_CORE_HOST_SYNTAX_H
#define BERTH_CORE_HOST_SYNTAX_H

#include <stdbool.h>
#include <stddef.h>

/* Between the items of a list that a user types. A list that Berth expands has only commas. */
#define BERTH_HOST_SEPARATORS ", \t\r\n"

/* One item of a list. A malformed one is counted as far as it can be. */
struct berth_host_item {
	size_t length;
	double hosts;
	bool malformed;
	bool endless; /* libslurm would count up to its largest number, and wrap round */
};

/* Measures the first item of a list without expanding it. */
struct berth_host_item berth_first_host_item(const char *list);

/* Why a list is too large to expand, in words that follow its name; or NULL. */
const char *berth_excess_of_hosts(const char *list);

/* Calls `visit` with each name, as written. Returns the first cause from it or the list, or NULL.
 */
const char *berth_each_host(const char *list, const char *(*visit)(void *context, const char *name),
			    void *context);

#endif
