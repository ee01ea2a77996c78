/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The lock that a controller's programs inherit, and that the next controller waits for. */
#ifndef BERTH_SLURM_ALPS_LEASE_H
#define BERTH_SLURM_ALPS_LEASE_H

#include <stdbool.h>
#include <stdint.h>

/* False means ask again, with the same *waiting_since, at first 0. After `timeout` ms or an error
 * it goes on regardless, perhaps with NO_FD. */
bool lease_try(int64_t *waiting_since, const char *path, int64_t timeout, int *fd);

#endif
