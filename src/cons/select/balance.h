/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Mixes nodes that are rich in CPUs with nodes that are rich in GRES. */
#ifndef BERTH_CONS_SELECT_BALANCE_H
#define BERTH_CONS_SELECT_BALANCE_H

#include "cons/fit/job_totals.h"
#include "cons/select/context.h"
#include "cons/select/ranking.h"

/* Swaps picks from `first` on for other nodes, while that brings the totals nearer. */
void berth_balance(struct berth_search *search, const struct berth_job_totals *job_totals,
		   const struct berth_pick_bounds *bounds, uint32_t first);

#endif
