/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Works out when running jobs will end, including those that are past their limits. */
#include "slurm/sync/ends.h"

#include "slurm/sync/state.h"

/* A job that is past its end has until Slurm kills it. One that is preempted gets no overtime. */
static time_t overdue_end(const job_record_t *job, time_t now)
{
	uint16_t overtime = job->part_ptr && job->part_ptr->over_time_limit != NO_VAL16
				    ? job->part_ptr->over_time_limit
				    : slurm_conf.over_time_limit;

	if (job->preempt_time)
		overtime = 0;
	if (overtime == INFINITE16)
		return now + (job->time_limit && job->time_limit < NO_VAL
				      ? job->time_limit * SECONDS_PER_MINUTE
				      : YEAR_SECONDS);
	return MAX(job->end_time + overtime * SECONDS_PER_MINUTE + slurm_conf.kill_wait, now + 1);
}

int64_t end_of(void *record)
{
	const job_record_t *job = record;
	time_t now = adapter.ends.now;

	/* Like the controller, let a reservation be planned over a job's overtime. */
	if (job->end_time <= now)
		return adapter.ends.for_reservation ? job->end_time : overdue_end(job, now);
	if (!adapter.settings.soft_limits || !job->time_min)
		return job->end_time;

	/* A job that has outrun its soft limit is given half of what it has left. */
	time_t soft = job->start_time + job->time_min * SECONDS_PER_MINUTE;

	return MAX(soft >= now ? soft : now + (job->end_time - now) / 2, now + 1);
}

/* Backfill asks so often that it gets a full look only once a second. */
void refresh_ends(const job_record_t *tested, time_t now)
{
	bool all = !(tested->bit_flags & BACKFILL_TEST) || adapter.ends.now != now ||
		   adapter.ends.generation != adapter.generation || adapter.ends.for_reservation;

	adapter.ends.now = now;
	adapter.ends.generation = adapter.generation;
	adapter.ends.for_reservation = !tested->job_id;
	berth_cluster_retime(adapter.cluster, end_of, all);
}
