/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The waiting jobs that compete for nodes, in the scheduler's order, and what each does to those
 * behind it. Such an effect has a `place`: it bears on a job that has at least that many ahead.
 */
#ifndef BERTH_CLI_WHY_QUEUE_H
#define BERTH_CLI_WHY_QUEUE_H

#include "cli/why/limits.h"
#include "cli/why/preemption.h"
#include "cli/why/priority.h"

/* A job in one of its partitions. */
struct competitor {
	const slurm_job_info_t *job; /* NULL for one that is not submitted */
	struct standing standing;
	uint32_t user, association;
	uint32_t tasks; /* that wait, of an array; otherwise 1 */
	bool in_reservation;
	bool limited;	       /* Slurm last found it over a limit, or short of licences */
	bool tested;	       /* it counts towards backfill's depth */
	bool maybe_skipped;    /* ...but perhaps not towards bf_max_job_test */
	uint32_t maybe_tested; /* how many times more it may count */
};

/* Nodes that backfill keeps for a job. */
struct plan {
	size_t place;
	time_t start, end;
	uint32_t *nodes;
	size_t node_count;
	size_t guessed; /* backfill may have others in place of so many, which come last */
};

/* The nodes among which backfill has chosen for a plan that it does not show. */
struct choice {
	size_t place;
	time_t start;
	uint64_t *nodes;
};

/* Where the main scheduler starts nothing more, once a job has had to wait. */
struct closure {
	size_t place;
	const uint64_t *nodes;	 /* or NULL */
	const char *reservation; /* likewise */
	bool doubtful;		 /* the job may be passed by: for a limit, or nodes that are out */
};

/* A job that the next cycle will start. */
struct start {
	size_t place;
	struct berth_job job;
	struct room room;
	struct claim claim;
	bool doubtful; /* only if the job of a doubtful closure is passed by */
};

/* It is never freed. queue_load() fills in the first part, and rehearse() the rest. */
struct queue {
	struct live *live;
	struct scheduler scheduler;
	struct competitor *at;
	size_t count;
	bool partly_hidden;
	size_t unreached;	/* backfill is known to stop before this one */
	size_t past_last_start; /* none from here on has been given a start time */
	bool order_may_change;	/* a job's QOS preempts that of one in a higher tier */
	size_t first_moved;	/* those from here on stood behind a job that has been left out */
	bool plan_left_out;	/* ...and that job had a plan, whose nodes they may now be given */

	struct plan *plans;
	struct choice *choices;
	struct closure *closures;
	struct start *starts;
	size_t plan_count, choice_count, closure_count, start_count;
	size_t known; /* what backfill will do for those from here on is not known */
};

/* The job that is asked about. It is left out, but for the tasks of its array that come first. */
struct subject {
	const slurm_job_info_t *job; /* or NULL */
	uint32_t tasks_before;
};

/* live_model() must have been called. */
void queue_load(struct queue *queue, struct live *live, struct subject subject);

/* How many competitors are ahead of a job. The two differ where that is in doubt. */
struct position {
	size_t least, most;
	struct competitor self;
};

/* Where the job stands, or would. */
struct position position_of(const struct queue *queue, const struct job_trial *trial);

/* Whether the job is known to count towards one of the limits on backfill's depth. */
bool surely_counts(const struct competitor *job, enum depth depth);

/* Which jobs share one of the limits on backfill's depth: those with the same key. */
uint64_t depth_key(const struct queue *queue, const struct competitor *job, enum depth depth);

/* Whether backfill gets as far as the job, behind so many others: for sure, or perhaps. */
bool backfill_reaches(const struct queue *queue, const struct competitor *job, size_t ahead,
		      bool for_sure);

/* How many of an array's waiting tasks have a lower index. For any other job, 1. */
uint32_t tasks_below(const slurm_job_info_t *job, uint32_t index);

#endif
