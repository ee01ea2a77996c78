/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Applies the limits of QOSs, accounts and licences, and puts them into words. */
#ifndef BERTH_CLI_WHY_LIMITS_H
#define BERTH_CLI_WHY_LIMITS_H

#include "cli/why/finding.h"
#include "cli/why/room.h"

/* What a job that is about to start will hold. */
struct claim {
	struct owner owner;
	uint64_t *tres;
	uint32_t minutes;
	const char *licences;
};

struct claims {
	const struct claim *at;
	size_t count;
};

/* With no room, goes by the least that the job could get. */
struct finding check_limits(const struct job_trial *trial, const struct room *room,
			    struct claims others);

/* Whether enough of its licences exist, and are free. */
struct finding check_licences(const struct job_trial *trial, struct claims others);

#endif
