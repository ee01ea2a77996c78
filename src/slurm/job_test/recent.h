/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records starts and preemptions in the ring, for berth why. Needs Slurm's jobs locked to write. */
#ifndef BERTH_SLURM_RECENT_H
#define BERTH_SLURM_RECENT_H

#include "slurm/job_test/call.h"
#include "slurm/job_test/victims.h"

/* For a decision to start a job that Slurm is about to get. Records its victims at once. */
void recent_note_decision(const struct job_test *test, const struct berth_query *query,
			  const struct berth_decision *decision,
			  const struct preemptees *preemptees);
/* Says of the decision just noted that ALPS's order had narrowed its candidates. */
void recent_note_alps_order(void);
/* Records the decision last noted, if it was for this job. A limit can stop a job until now. */
void recent_note_start(const job_record_t *job);

#endif
