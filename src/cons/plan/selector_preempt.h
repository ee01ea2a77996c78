/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which jobs must go, where a node selector chooses the nodes. */
#ifndef BERTH_CONS_PLAN_SELECTOR_PREEMPT_H
#define BERTH_CONS_PLAN_SELECTOR_PREEMPT_H

#include "cons/select/context.h"

#include <berth/decide.h>

/* What berth_preempt() does for a query that has one. */
bool berth_preempt_for_selector(struct berth_search *search, struct berth_decision *decision);

#endif
