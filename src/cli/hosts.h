/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Measures lists such as "r[1-2]n[1-4],login", which libslurm would expand until memory ran out. */
#ifndef BERTH_CLI_HOSTS_H
#define BERTH_CLI_HOSTS_H

#include <stdbool.h>
#include <stddef.h>

#define HOST_SEPARATORS ", \t\r\n"

/* One item of a list. A malformed one is counted as far as it can be. */
struct host_item {
	size_t length;
	double hosts;
	bool malformed;
	bool endless; /* libslurm would count up to its largest number, and wrap round */
};

struct host_item first_host_item(const char *list);

/* Why libslurm must not be given the list, in words that follow its name; or NULL. */
const char *excess_of_hosts(const char *list);

#endif
