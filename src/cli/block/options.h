/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command line of berth block. */
#ifndef BERTH_CLI_BLOCK_OPTIONS_H
#define BERTH_CLI_BLOCK_OPTIONS_H

#include <stdbool.h>

struct block_options {
	const char *conf, *dims; /* of a machine to try offline */
	const char *picture;
	const char *job;
	const char *time, *reservation; /* of the jobs to try */
	bool draw;
	int word_count; /* after the action */
	char **words;
};

#endif
