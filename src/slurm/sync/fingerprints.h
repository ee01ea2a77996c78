/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Notices nodes that are no longer as the index has them. It changes nothing in the index. */
#ifndef BERTH_SLURM_FINGERPRINTS_H
#define BERTH_SLURM_FINGERPRINTS_H

#include "slurm/sync/state.h"

/* How many seconds old the last look at every node may be. */
enum freshness {
	THIS_MOMENT = 0,
	THIS_SECOND = 1,
	LATELY = 10
};

/* Takes every node's fingerprint, for an index that has just been made. */
void fingerprints_reset(void);
/* Makes the next any_node_has_changed() look at every node. */
void fingerprints_expire(void);
/* Does that if an admin has updated a node, by a look that is as fresh as asked. */
void fingerprints_check_configs(time_t now, enum freshness freshness);
/* Whether the index is wrong about any node of an allocation. */
bool any_chosen_has_changed(const struct berth_allocation *allocation);
/* Whether the index is wrong about any node, by a look that is as fresh as asked. */
bool any_node_has_changed(time_t now, enum freshness freshness);
/* Must be followed by fingerprints_reset() before any other call. */
void fingerprints_free(void);

#endif
