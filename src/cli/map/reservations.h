/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The claims of reservations. */
#ifndef BERTH_CLI_MAP_RESERVATIONS_H
#define BERTH_CLI_MAP_RESERVATIONS_H

#include "cli/map/claim.h"

/* Claims what is reserved at some time up to `horizon`. `claims` has one for each node. */
void claim_by_reservations(struct live *live, struct claims *claims, time_t horizon);

#endif
