/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The plain choice of nodes, on which every policy builds. */
#ifndef BERTH_CONS_SELECT_FILL_H
#define BERTH_CONS_SELECT_FILL_H

#include "cons/fit/job_totals.h"
#include "cons/select/context.h"
#include "cons/select/ranking.h"

/* Picks the best nodes within the bounds until the totals are met; or fails, and adds none. */
bool berth_fill(struct berth_search *search, const struct berth_job_totals *job_totals,
		const struct berth_pick_bounds *bounds);

#endif
