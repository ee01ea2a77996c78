/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sums up the waiting jobs of a user or a partition, by cause. */
#ifndef BERTH_CLI_WHY_SUMMARY_H
#define BERTH_CLI_WHY_SUMMARY_H

#include "cli/live/live.h"

struct summary_options {
	uint32_t user;	       /* NO_VAL for all */
	const char *partition; /* NULL for all */
	bool as_json;
};

/* Prints it. */
void summarise(struct live *live, const struct summary_options *options);

#endif
