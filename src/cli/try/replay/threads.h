/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Gives slurmctld a simulated clock, and lets its threads run only in turn. The clock stands still
 * while they work, so a replay repeats exactly and only the quality of decisions counts.
 */
#ifndef BERTH_CLI_TRY_REPLAY_THREADS_H
#define BERTH_CLI_TRY_REPLAY_THREADS_H

#include <stdint.h>

#define NEVER INT64_MAX
/* What Slurm takes the replay's start for. Backfill rounds times, so this must not vary. */
#define START_DATE 1600041600

enum scheduler {
	MAIN_SCHEDULER,
	BACKFILL,
	SCHEDULERS
};

/* `work` will take the place of slurmctld's loop of periodic work, once both schedulers sleep. All
 * other threads then stop for good at their next wait. Call this before slurmctld begins. */
void take_over_with(void (*work)(void));

/* In seconds from the start. */
int64_t simulated_time(void);
void set_simulated_time(int64_t seconds);

/* When its sleep ends, or NEVER if it waits for a request. */
int64_t wake_time(enum scheduler scheduler);

/* Wakes it, and returns when it sleeps again. */
void run_scheduler(enum scheduler scheduler);

#endif
