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

/* Takes what a running job holds off the trial's caps. True if it held any of those, or of the
 * licences that the trial asks for. */
bool release_limits(struct job_trial *trial, const slurm_job_info_t *job);

/* Whether both lists, which may be NULL, name one of the cluster's licences. */
bool share_a_licence(const struct live *live, const char *first, const char *second);

/* Whether enough of its licences exist, and are free. */
struct finding check_licences(const struct job_trial *trial, struct claims others);

#endif
