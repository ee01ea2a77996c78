/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The choice of nodes for --contiguous. */
#ifndef BERTH_CONS_SELECT_CONTIGUOUS_H
#define BERTH_CONS_SELECT_CONTIGUOUS_H

#include "cons/fit/job_totals.h"
#include "cons/select/context.h"

/* Picks a run that meets the totals and spans the picks so far; or fails, and adds none. */
bool berth_fill_contiguous(struct berth_search *search, const struct berth_job_totals *job_totals);

#endif
