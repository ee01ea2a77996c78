/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * layout: which node runs how many of a job's tasks.
 */
#ifndef BERTH_LAYOUT_H
#define BERTH_LAYOUT_H

#include <stdint.h>

struct berth_hand {
	uint32_t tasks;	 /* dealt so far */
	uint32_t room;	 /* the most that it may be dealt */
	uint32_t stride; /* in each round it is filled to the next multiple of this; at least 1 */
};

/*
 * Deals further tasks to the hands, round by round, and returns how many found
 * no room. Time grows with hands times the logarithm of the tasks on one.
 */
uint64_t berth_layout_deal(struct berth_hand *hands, uint32_t count, uint64_t tasks);

#endif
