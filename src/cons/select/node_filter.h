/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lets the query's node filter narrow the choice. */
#ifndef BERTH_CONS_SELECT_NODE_FILTER_H
#define BERTH_CONS_SELECT_NODE_FILTER_H

#include "cons/fit/job_totals.h"
#include "cons/select/context.h"

/* Meets the totals with nodes that the filter leaves; or fails, and adds none. */
bool berth_fill_by_node_filter(struct berth_search *search,
			       const struct berth_job_totals *job_totals);

#endif
