/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How releases differ in what they do with a reservation that exists. */
#ifndef BERTH_SLURM_RESERVATIONS_H
#define BERTH_SLURM_RESERVATIONS_H

#include "slurm/compat/release.h"

#if SLURM_SINCE(23, 11)
#define RESERVATION_REPEATS RESERVE_REOCCURRING
#define RESERVATION_HAS_GRES(reservation) ((reservation)->flags & RESERVE_FLAG_GRES_REQ)
#else
#define RESERVATION_REPEATS RESERVE_REOCCURING
#define RESERVATION_HAS_GRES(reservation) false
#endif

/* It refuses to add or replace several nodes at once, and does not ask the plugin. */
#define SLURM_ADDS_ONE_NODE_ONLY \
	(SLURM_SINCE(23, 11) && SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(24, 5, 2))

/* Makes an update that changes nothing, and returns Slurm's code. Needs the job write lock. */
int refresh_reservation(const slurmctld_resv_t *reservation);

#endif
