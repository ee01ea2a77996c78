/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the index true to what stock allocates, and switches Berth's half off at a fault. */
#ifndef BERTH_SLURM_SHADOW_FOLLOW_H
#define BERTH_SLURM_SHADOW_FOLLOW_H

#include "slurm/compat/release.h"

/* While the half is off, all but follow_start() do nothing. */

/* At a start or a reconfigure: switches the half on, with an empty index. */
void follow_start(void);
/* Makes the index anew from Slurm's jobs. */
void follow_reload(void);
/* A job has started, or has been read back from the saved state. */
void follow_commit(job_record_t *job);
/* The job has passed a test, so that its follow_commit() counts as a start. */
void follow_expect_start(const job_record_t *job);
/* A job has ended. */
void follow_release(job_record_t *job);
/* A job has given up its cores, or taken them back. */
void follow_suspension(job_record_t *job, bool suspended);
/* A running job is giving up a node, or memory. It is read again before the next test. */
void follow_shrink(job_record_t *job);
/* One job is being merged into another. The index is made anew before the next test. */
void follow_merge(void);
/* Brings the index up to date for a test. False if the half is off. */
bool follow_prepare(void);
/* Switches the half off if it has had a fault, in a test of this job or NULL. False if it is off.
 */
bool follow_check(const job_record_t *job);
/* Switches the half off, and frees its memory. */
void follow_stop(void);

#endif
