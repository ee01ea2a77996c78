/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * basil_rank: finds free nodes that lie close together in ALPS's order, which
 * follows the machine's network.
 */
#ifndef BERTH_BASIL_RANK_H
#define BERTH_BASIL_RANK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct berth_rank_need {
	uint32_t nodes, cpus;
};

/* The free nodes from `first` up to `enough` meet the need, and the run goes on up to `end`. */
struct berth_rank_span {
	size_t first, enough, end;
};

/*
 * free_cpus[] is by rank, and 0 for a node that is not free. Chooses the shortest
 * unbroken run that meets the need, or else the narrowest span with gaps; the
 * first of equals. False if all free nodes together are too few. O(count).
 */
bool berth_rank_choose(const uint16_t *free_cpus, size_t count, struct berth_rank_need need,
		       struct berth_rank_span *span);

#ifdef __cplusplus
}
#endif

#endif
