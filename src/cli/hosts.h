/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Measures lists such as "r[1-2]n[1-4],login", which libslurm would expand until memory ran out. */
#ifndef BERTH_CLI_HOSTS_H
#define BERTH_CLI_HOSTS_H

#include <stdbool.h>
#include <stddef.h>

#define HOST_SEPARATORS ", \t\r\n"
#define MAX_LISTED_HOSTS 1048576

/* One item of a list. A malformed one is counted as far as it can be. */
struct host_item {
	size_t length;
	double hosts;
	bool malformed;
};

struct host_item first_host_item(const char *list);

/* Whether it names more than MAX_LISTED_HOSTS. */
bool has_too_many_hosts(const char *list);

#endif
