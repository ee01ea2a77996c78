/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts states and shapes in the packing policy's terms. */
#ifndef BERTH_CONS_PREFERENCE_H
#define BERTH_CONS_PREFERENCE_H

#include "cons/search.h"

#include <berth/packing.h>

/* The view of the empty cluster must exist. */
bool berth_preference_init(struct berth_cluster *cluster, const struct berth_view *empty);

/* The memo's node fit must be of use. If set, *favourite gets the slot to share out, or BERTH_NONE.
 */
int64_t berth_preference_cost(struct berth_cluster *cluster, const struct berth_shape *shape,
			      const struct berth_memo *memo, uint32_t *preferred_slot);

/* The cost of the GPUs that the tasks not yet picked for would strand on a node of the group. */
int64_t berth_stranding_of_rest(const struct berth_search *search,
				const struct berth_candidate_group *group,
				const struct berth_job_totals *job_totals);

#endif
