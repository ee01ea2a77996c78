/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Leaves the choice of nodes to the query's node selector. */
#ifndef BERTH_CONS_SELECT_NODE_SELECTOR_H
#define BERTH_CONS_SELECT_NODE_SELECTOR_H

#include "cons/select/context.h"

/* What berth_choose() does for a query that has one. */
bool berth_ask_selector(struct berth_search *search);

#endif
