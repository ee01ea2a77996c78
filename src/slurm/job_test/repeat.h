/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Backfill asks about one job dozens of times in a row, for later and later windows, and about each
 * window twice. What depends only on the job is done for the first of those calls alone.
 */
#ifndef BERTH_SLURM_REPEAT_H
#define BERTH_SLURM_REPEAT_H

#include "slurm/job_test/call.h"

/* True, with *code set and counted, if the call needs no decision of its own. Takes lock_index().
 */
bool repeat_answer(const struct job_test *test, int *code);

/* The rest are under lock_index(). */

/* Before each decision. True if the job is as at the last one. */
bool repeat_begin(const struct job_test *test);
/* After a decision that has made the job wait, so that the next call may build on it. */
void repeat_expect(const struct job_test *test, int code);
/* Frees what is kept from one call to the next. */
void repeat_free(void);

#endif
