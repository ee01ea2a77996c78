/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the changes that would let a job start. Each is judged as a job of its own before it is
 * told. */
#ifndef BERTH_CLI_WHY_REMEDIES_H
#define BERTH_CLI_WHY_REMEDIES_H

#include "cli/why/judge.h"
#include "cli/why/report.h"

struct advice {
	struct queue *queue;
	const struct submission *submission;
	const struct way *way; /* in which it fails */
	bool never; /* a change helps if the job could then run at all, and not only if now */
	struct report *report;
};

/* Prints the smallest such changes, or that there are none. */
void tell_remedies(const struct advice *advice);

#endif
