/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The claims that follow from the states of nodes and partitions. */
#ifndef BERTH_CLI_MAP_STATES_H
#define BERTH_CLI_MAP_STATES_H

#include "cli/map/claim.h"

/* Claims the nodes that are out of service, or kept for someone. `claims` has one for each node. */
void claim_by_state(const struct live *live, struct claims *claims);

/* What keeps new jobs out of a partition. Its condition is FREE if nothing does. */
struct claim partition_claim(const partition_info_t *partition);

/* Whether a partition names the only groups, accounts or QOS that it admits. */
bool is_for_members(const partition_info_t *partition);

#endif
