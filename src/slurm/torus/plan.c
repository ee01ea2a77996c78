/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Backfill plans nodes, not wires. This keeps those of the foremost waiting job free for it. */
#include "slurm/torus/plan.h"
#include "slurm/sync/state.h"
#include "slurm/torus/label.h"

/* Backfill renews a plan far more often, unless it has stopped considering the job. */
#define PLAN_LIFE (15 * SECONDS_PER_MINUTE)

static time_t duration_of(const job_record_t *job)
{
	uint32_t minutes = job->time_limit;

	if (minutes >= NO_VAL && job->part_ptr)
		minutes = job->part_ptr->default_time != NO_VAL ? job->part_ptr->default_time
								: job->part_ptr->max_time;
	return minutes < NO_VAL ? minutes * SECONDS_PER_MINUTE : YEAR_SECONDS;
}

static uint64_t rank_of(const job_record_t *job)
{
	return (uint64_t)(job->part_ptr ? job->part_ptr->priority_tier : 0) << 32 | job->priority;
}

/* NULL, and the plan is dropped, unless the job still waits. */
static const job_record_t *planned_job(struct plan *plan, time_t now)
{
	const job_record_t *planned = plan->job_id ? find_job_record(plan->job_id) : NULL;

	if (planned && IS_JOB_PENDING(planned) && planned->priority &&
	    now - plan->made <= PLAN_LIFE)
		return planned;
	plan->shown &= !plan->job_id;
	plan->job_id = 0;
	return NULL;
}

static bool plan_outranks(struct plan *plan, const struct job_test *test)
{
	const job_record_t *planned = planned_job(plan, test->now);

	if (!planned)
		return false;
	if (rank_of(planned) != rank_of(test->job))
		return rank_of(planned) > rank_of(test->job);
	return planned->job_id < test->job->job_id;
}

void plan_note(struct plan *plan, const struct job_test *test, const struct berth_torus *torus,
	       const struct berth_block *block, time_t start)
{
	if (!(test->job->bit_flags & BACKFILL_TEST) || start <= test->now ||
	    plan_outranks(plan, test))
		return;
	plan->shown &=
		plan->job_id == test->job->job_id && berth_blocks_equal(torus, &plan->block, block);
	plan->job_id = test->job->job_id;
	plan->made = test->now;
	plan->start = start;
	plan->end = start + duration_of(test->job);
	plan->block = *block;
}

/* Asks about starts from `from` to `until`, as far as the test's own window has any. */
static int test_between(const struct job_test *test, time_t from, time_t until,
			int (*inner)(struct job_test *test))
{
	struct job_test part = *test;

	part.from = MAX(test->from, from);
	part.until = test->until && (!until || test->until < until) ? test->until : until;
	if (part.until && part.until < MAX(part.from, test->now))
		return ESLURM_NODES_BUSY;
	return inner(&part);
}

int test_around_plan(struct plan *plan, struct job_test *test, int (*inner)(struct job_test *test))
{
	job_record_t *job = test->job;
	bool scheduling = test->mode == SELECT_MODE_RUN_NOW || job->bit_flags & BACKFILL_TEST;

	test->now = time(NULL);
	if (!scheduling || !plan_outranks(plan, test) || MAX(test->now, test->from) >= plan->end)
		return inner(test);

	/* The look-ahead tries only the ends of jobs, and takes it that room never shrinks. */
	time_t last_clear_start = plan->start - duration_of(job);
	time_t end = plan->end;
	bool looks_ahead = test->mode == SELECT_MODE_WILL_RUN && !(job->bit_flags & TEST_NOW_ONLY);
	int code = ESLURM_NODES_BUSY;

	if (last_clear_start >= MAX(test->now, test->from)) {
		code = test_between(test, 0, last_clear_start, inner);
		if (!code || !looks_ahead)
			return code;
	}
	plan->in_force = true;
	code = test_between(test, 0, end - 1, inner);
	plan->in_force = false;
	if (code && looks_ahead && !(code = test_between(test, end, 0, inner)))
		job->start_time = MAX(job->start_time, end);
	return code;
}

void show_plan(struct plan *plan, const struct berth_site *site)
{
	const job_record_t *planned = planned_job(plan, time(NULL));

	if (plan->shown)
		return;

	void *jobs = list_iterator_create(job_list);

	/* Comments outlive a restart, and the tasks of an array inherit theirs. */
	for (job_record_t *job; (job = list_next(jobs));)
		label_plan(site, job, job == planned ? &plan->block : NULL);
	list_iterator_destroy(jobs);
	plan->shown = true;
}
