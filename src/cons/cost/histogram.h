/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which footprints have been usual lately, in bounded memory. */
#ifndef BERTH_CONS_COST_HISTOGRAM_H
#define BERTH_CONS_COST_HISTOGRAM_H

#include <berth/packing.h>

#define BERTH_HISTOGRAM_BINS 256

struct berth_histogram_bin {
	struct berth_footprint footprint; /* the first one seen stands for those close to it */
	float frequency;		  /* nodes asked for, fading with age */
	float places;			  /* how many at once the empty cluster holds */
};

/* All zeros is an empty histogram. */
struct berth_histogram {
	uint32_t count;
	uint64_t keys[BERTH_HISTOGRAM_BINS];
	struct berth_histogram_bin bins[BERTH_HISTOGRAM_BINS];
};

/* The bin that stands for `footprint`, or NULL. */
struct berth_histogram_bin *berth_histogram_find(struct berth_histogram *histogram,
						 const struct berth_footprint *footprint);

/* Adds a bin of frequency 0. In a full histogram it replaces the rarest. */
struct berth_histogram_bin *berth_histogram_add(struct berth_histogram *histogram,
						const struct berth_footprint *footprint,
						float places);

/* Halves every frequency. */
void berth_histogram_fade(struct berth_histogram *histogram);

#endif
