/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The choice of nodes where the network has a say. */
#ifndef BERTH_CONS_SELECT_TOPOLOGY_POLICY_H
#define BERTH_CONS_SELECT_TOPOLOGY_POLICY_H

#include "cons/fit/job_totals.h"
#include "cons/select/context.h"

/* Meets the totals as the query's network allows. It must not be flat. */
bool berth_fill_close(struct berth_search *search, const struct berth_job_totals *job_totals);

#endif
