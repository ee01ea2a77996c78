/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the searches for a block in one pod share. */
#ifndef BERTH_TORUS_ALLOC_POD_SEARCH_H
#define BERTH_TORUS_ALLOC_POD_SEARCH_H

#include "torus/alloc/table.h"

/* One query, on one pod. */
struct berth_pod_search {
	struct berth_block_table *table;
	const struct berth_block_query *query;
	const struct berth_pod *pod;
	uint32_t machine;
	const struct berth_table_scratch *scratch;
	struct berth_torus_query torus_query;
};

/* Whether the block is in this pod. */
static inline bool is_here(const struct berth_pod_search *search,
			   const struct berth_block_record *record)
{
	return record->entry.block.machine == search->machine;
}

/* Whether it is in error, and that counts for this query. */
static inline bool in_error(const struct berth_pod_search *search,
			    const struct berth_block_record *record)
{
	return record->entry.error && !search->query->ever;
}

/* Whether it is in this pod, has no job that stays, and is not in error. */
static inline bool is_idle(const struct berth_pod_search *search,
			   const struct berth_block_record *record)
{
	return is_here(search, record) && !record->occupied && !in_error(search, record);
}

#endif
