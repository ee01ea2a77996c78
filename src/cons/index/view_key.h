/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What counts as taken on a node. */
#ifndef BERTH_CONS_INDEX_VIEW_KEY_H
#define BERTH_CONS_INDEX_VIEW_KEY_H

#include <berth/decide.h>

#include <stdbool.h>

enum berth_layer {
	BERTH_LAYER_IDLE,   /* a core in use is taken */
	BERTH_LAYER_EMPTY,  /* nothing is taken */
	BERTH_LAYER_SHARED, /* only cores that the partition may not share are taken */
};

/* What counts as taken. It has no padding, and is compared as bytes. */
struct berth_view_key {
	struct berth_partition partition; /* zero where it makes no difference */
	uint16_t depth;			  /* shared: the partition's jobs that a core may have */
	uint8_t layer;
	bool counts_partition;
	bool evicts; /* every preemptee is gone */
	uint8_t unused[3];
};

/* Which jobs a query treats as gone, beyond what its view key says. */
struct berth_moment {
	int64_t time;	     /* those that end by then */
	uint32_t preemptees; /* the first so many preemptees... */
	bool suspend_only;   /* ...or only the ones among them that can be suspended */
	bool marked;
};

#define BERTH_PRESENT ((struct berth_moment){ .time = BERTH_AT_ONCE })

/* The key under which a request has only idle cores. */
struct berth_view_key berth_idle_view_key(const struct berth_request *request);

/* The key that lets a core have `depth` of the partition's jobs before this one. */
struct berth_view_key berth_shared_view_key(const struct berth_request *request, uint32_t depth);

/* The most jobs of its own partition that a request may find on a core. */
uint32_t berth_deepest_sharing(const struct berth_request *request);

/* The key under which the least counts as taken for a request. */
struct berth_view_key berth_loosest_view_key(const struct berth_request *request);

#endif
