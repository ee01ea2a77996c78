/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A node fit is the most tasks and the most GRES that a node has, but a job's total may be
 * too small to give every node its most. Nodes whose node fits add up may then have no split.
 */
#ifndef BERTH_CONS_SELECT_SPLIT_CHOICE_H
#define BERTH_CONS_SELECT_SPLIT_CHOICE_H

#include "cons/fit/job_totals.h"
#include "cons/select/context.h"

/* The steps of an ordinary choice. */
struct berth_choice_steps {
	bool (*pick_required)(struct berth_search *search); /* and no others */
	bool (*choose)(struct berth_search *search, struct berth_job_totals job_totals);
};

/*
 * Finds nodes of the candidate list that have a split, and chooses with those alone in the
 * candidate list, so that the job's policy can still refuse them. If it does, each leaf of the
 * network is tried alone.
 */
bool berth_choose_by_split(struct berth_search *search, const struct berth_job_totals *job_totals,
			   const struct berth_choice_steps *steps);

#endif
