/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The choice of a job's nodes, by whichever policy applies. */
#ifndef BERTH_CONS_SELECT_CHOOSE_H
#define BERTH_CONS_SELECT_CHOOSE_H

#include "cons/select/context.h"

/* Chooses from the candidate list. On success the picks are in order, and have shares. */
bool berth_choose(struct berth_search *search);

/* Gathers at the search's moment and chooses: from a sample, or failing that from all. */
bool berth_gather_and_choose(struct berth_search *search);

#endif
