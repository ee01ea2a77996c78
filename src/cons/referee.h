/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lets the query's referee choose among the nodes that have room. */
#ifndef BERTH_CONS_REFEREE_H
#define BERTH_CONS_REFEREE_H

#include "search.h"

/* Meets the need with nodes that the referee leaves; or fails, and adds none. */
bool berth_fill_by_referee(struct berth_search *search, const struct berth_need *need);

#endif
