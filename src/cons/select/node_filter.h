/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lets the query's node filter choose among the nodes that have room. */
#ifndef BERTH_CONS_NODE_FILTER_H
#define BERTH_CONS_NODE_FILTER_H

#include "cons/search.h"

/* Meets the need with nodes that the node filter leaves; or fails, and adds none. */
bool berth_fill_by_node_filter(struct berth_search *search,
			       const struct berth_job_totals *job_totals);

#endif
