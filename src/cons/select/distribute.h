/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job gets on each of the nodes picked. */
#ifndef BERTH_CONS_SELECT_DISTRIBUTE_H
#define BERTH_CONS_SELECT_DISTRIBUTE_H

#include "cons/select/context.h"

/*
 * Fills in a share for each pick, which must be in order of node. False if they cannot hold the
 * job; `failed_pick` may then say which is at fault.
 */
bool berth_distribute(struct berth_search *search);

#endif
