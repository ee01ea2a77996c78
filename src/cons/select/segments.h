/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The choice of nodes for --segment. */
#ifndef BERTH_CONS_SELECT_SEGMENTS_H
#define BERTH_CONS_SELECT_SEGMENTS_H

#include "cons/select/compact.h"

/* Meets the totals in segments, and notes the segment of each pick. */
bool berth_fill_segments(struct berth_topology_search topo);

#endif
