/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The limits of QOSs and associations that apply to a job, in one form. */
#ifndef BERTH_CLI_WHY_CAPS_H
#define BERTH_CLI_WHY_CAPS_H

#include "cli/why/trial.h"

/* Where Slurm keeps the first of its TRES. */
enum {
	TRES_AT_CPU,
	TRES_AT_MEMORY,
	TRES_AT_NODE = 3,
	TRES_AT_BILLING,
};

enum measure {
	MEASURE_TRES,
	MEASURE_LEAST_TRES,
	MEASURE_TRES_ON_A_NODE,
	MEASURE_RUNNING_MINUTES, /* of a TRES, that running jobs have yet to use */
	MEASURE_BUDGET,		 /* minutes of a TRES, those spent included */
	MEASURE_TIME,
	MEASURE_TIME_BUDGET,
	MEASURE_JOBS,
	MEASURE_SUBMITTED_JOBS,
};

/* Who shares a limit. */
enum scope {
	SCOPE_JOB,
	SCOPE_USER,
	SCOPE_ACCOUNT,
	SCOPE_ALL, /* the jobs of the QOS, or of the association and those below it */
};

struct cap {
	const slurmdb_qos_rec_t *qos; /* it belongs to one of these two */
	const slurmdb_assoc_rec_t *association;
	enum measure measure;
	enum scope scope;
	uint32_t tres;
	uint64_t most, used;
};

/* Given the trial's owner and association, fills in its caps and what follows them. */
void find_caps(struct job_trial *trial);

/* The longest time limit that they allow, or INFINITE. */
uint32_t most_minutes(const struct job_trial *trial);

/* Likewise by the limits on minutes of a TRES, for a job with those amounts. */
uint32_t most_minutes_with(const struct job_trial *trial, const uint64_t *tres);

/* Whether a limit on submitted jobs is reached. */
bool may_submit_no_more(const struct job_trial *trial);

/* Whether a job of `other` counts against a cap of the trial. */
bool cap_covers(const struct job_trial *trial, const struct cap *cap, const struct owner *other);

/* Whose limits a job that has started counts against. */
struct owner owner_of(const struct live *live, const slurm_job_info_t *job);

/* The nodes that count against the cap already. The caller frees the set. */
uint64_t *nodes_under_cap(const struct job_trial *trial, const struct cap *cap);

#endif
