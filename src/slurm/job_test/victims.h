/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Passes on Slurm's preemptees, the jobs that may be preempted, and hands back the victims. */
#ifndef BERTH_SLURM_VICTIMS_H
#define BERTH_SLURM_VICTIMS_H

#include "slurm/job_test/call.h"
#include "slurm/sync/state.h"

/* Backfill passes the same list many times over, so the last is remembered. Starts out zeroed. */
struct preemptees {
	BUFFER(job_record_t *) jobs; /* as Slurm listed them */
	uint32_t count;
	BUFFER(struct berth_victim) victims; /* as the index was given them */
	uint32_t victim_count;
	/* They are read again if any of these differs. */
	bool kills;
	time_t time;
	uint64_t job_changes;
};

/* Its partition's tier, or its QOS's priority: whichever preemption goes by. */
uint32_t preemption_priority(const job_record_t *job);
/* False while the controller has yet to try another alternative of the job's constraint. */
bool may_kill(const struct job_test *test);
/* Gives the index the test's preemptees. False if none of them would free anything. */
bool pass_preemptees(struct preemptees *preemptees, const struct job_test *test);
/* Appends the decision's victims to the test's. True if any must be killed before a start. */
bool list_victims(const struct job_test *test, const struct berth_decision *decision);
/* For when victims are about to be signalled, which Slurm does not announce. */
void preemptees_expire(struct preemptees *preemptees);
/* Frees its buffers. */
void preemptees_free(struct preemptees *preemptees);

#endif
