/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the lists that berth layout is given. Each function exits with a message at a bad one. */
#ifndef BERTH_CLI_LAYOUT_LISTS_H
#define BERTH_CLI_LAYOUT_LISTS_H

#include <berth/layout.h>

/* Distinct names, in the order in which they were first seen. Start with zeroes. */
struct name_set {
	char **names;
	size_t count;
	void *tree;
	bool closed; /* a further name is an error */
};

/* Places in a set of names, with repeats. Start with zeroes. */
struct hosts {
	uint32_t *at;
	size_t count;
};

/* Adds the hosts of a list such as "n[1-3],n1*2". `source` is for messages. */
void read_hosts(struct hosts *hosts, struct name_set *name_set, const char *source,
		const char *list);

/* Likewise for a file with such a list on each line, and comments after '#'. */
void read_host_file(struct hosts *hosts, struct name_set *name_set, const char *path);

/* Reads "4,4,2" or "4(x2),2"; a lone number stands for every node. */
struct berth_counts read_counts(const char *option, const char *text, size_t nodes);

#endif
