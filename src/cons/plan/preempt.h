/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which jobs must go so that another can start. */
#ifndef BERTH_CONS_PLAN_PREEMPT_H
#define BERTH_CONS_PLAN_PREEMPT_H

#include "cons/select/context.h"

#include <berth/decide.h>

/*
 * Chooses nodes and few victims, and gives the victims to `decision`. False if none do.
 * `suspend_only` leaves out the preemptees that would be killed.
 */
bool berth_preempt(struct berth_search *search, bool suspend_only, struct berth_decision *decision);

#endif
