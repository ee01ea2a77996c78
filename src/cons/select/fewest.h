/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How many nodes a job needs at least, whatever else is running. */
#ifndef BERTH_CONS_SELECT_FEWEST_H
#define BERTH_CONS_SELECT_FEWEST_H

#include "cons/fit/job_totals.h"
#include "cons/select/context.h"

/* No fewer of the query's candidates could meet the totals, even if they were empty. */
uint32_t berth_fewest_empty_nodes(struct berth_search *search,
				  const struct berth_job_totals *job_totals);

#endif
