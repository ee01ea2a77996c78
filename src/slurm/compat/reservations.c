/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/compat/reservations.h"

/* Up to 23.11.4 an update is refused if a job of the reservation would keep its access. */
#define UPDATE_TRIPS_ON_JOBS \
	(SLURM_SINCE(23, 11) && SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(23, 11, 5))

/* With this bit, a job is in none of Slurm's base states. */
#define HIDDEN 0x80

_Static_assert(HIDDEN >= JOB_END && HIDDEN & JOB_STATE_BASE, "an unused base state");

/* The running jobs of others stay in sight, as the update checks that it takes no node of theirs.
 */
static int toggle_hidden(void *record, void *name)
{
	job_record_t *job = record;
	bool is_pending = (job->job_state & JOB_STATE_BASE & ~HIDDEN) == JOB_PENDING;

	if (job->resv_name && (is_pending || !xstrcmp(job->resv_name, name)))
		job->job_state ^= HIDDEN;
	return 0;
}

int refresh_reservation(const slurmctld_resv_t *reservation)
{
	resv_desc_msg_t no_change;

	slurm_init_resv_desc_msg(&no_change);
	no_change.name = xstrdup(reservation->name);
	if (UPDATE_TRIPS_ON_JOBS)
		list_for_each(job_list, toggle_hidden, no_change.name);
#if SLURM_SINCE(23, 11)
	int code = update_resv(&no_change, NULL);
#else
	int code = update_resv(&no_change);
#endif
	if (UPDATE_TRIPS_ON_JOBS)
		list_for_each(job_list, toggle_hidden, no_change.name);
	xfree(no_change.name);
	return code;
}
