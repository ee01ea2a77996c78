/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The claims of waiting jobs. */
#ifndef BERTH_CLI_MAP_PLANS_H
#define BERTH_CLI_MAP_PLANS_H

#include "cli/map/claim.h"

/* Claims the nodes that the scheduler keeps for such jobs. `claims` has one for each node. */
void claim_by_plans(const struct live *live, struct claims *claims);

#endif
