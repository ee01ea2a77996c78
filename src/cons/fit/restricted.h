/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Restricted cores are for jobs with GPUs. These cut each socket's cores down to what is unlocked.
 */
#ifndef BERTH_CONS_FIT_RESTRICTED_H
#define BERTH_CONS_FIT_RESTRICTED_H

#include "cons/fit/work.h"

/* Each of the job's GPUs unlocks a few, beside it where it has a place. */
void berth_unlock_cores_by_gpus(struct berth_fit_work *fit, uint64_t gpus);

/* Each share unlocks as many as a GPU does, and on any socket. */
void berth_unlock_cores_by_shares(struct berth_fit_work *fit, uint64_t shares);

/* Keeps a socket from being preferred for more of them than the job can unlock. */
void berth_cap_restricted_cores(struct berth_fit_work *fit, uint64_t gpus);

#endif
