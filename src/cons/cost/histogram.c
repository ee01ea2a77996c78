/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counts the footprints of recent jobs, in bins of near amounts. */
#include "cons/cost/histogram.h"

#include <berth/packing.h>

#include <stddef.h>

/* A frequency below this is forgotten, long before it could become a slow subnormal number. */
#define LEAST_FREQUENCY 1e-3F

/* Four buckets to each doubling, fewer than 256 in all. Round amounts end their bucket. */
static uint64_t bucket(uint64_t amount)
{
	if (amount <= 8)
		return amount;

	/* Leaves the top three bits, from 4 to 7: the four buckets of this doubling. */
	uint64_t shift = 64 - 3 - (uint64_t)__builtin_clzll(amount - 1);

	return 4 * shift + ((amount - 1) >> shift) + 1;
}

static uint64_t key_of(const struct berth_footprint *footprint)
{
	uint64_t hundredths = (footprint->share + 9) / 10;

	/* Side by side: 32 bits of GPUs, 16 of share, and a byte for each bucket. */
	return (uint64_t)footprint->gpus << 32 | hundredths << 16 | bucket(footprint->cpus) << 8 |
	       bucket(footprint->memory);
}

struct berth_histogram_bin *berth_histogram_find(struct berth_histogram *histogram,
						 const struct berth_footprint *footprint)
{
	uint64_t key = key_of(footprint);

	for (uint32_t i = 0; i < histogram->count; i++)
		if (histogram->keys[i] == key &&
		    histogram->bins[i].footprint.classes == footprint->classes)
			return &histogram->bins[i];
	return NULL;
}

static uint32_t rarest(const struct berth_histogram *histogram)
{
	uint32_t found = 0;
	float least = histogram->bins[0].frequency;

	for (uint32_t i = 1; i < histogram->count; i++) {
		if (histogram->bins[i].frequency < least) {
			least = histogram->bins[i].frequency;
			found = i;
		}
	}
	return found;
}

struct berth_histogram_bin *berth_histogram_add(struct berth_histogram *histogram,
						const struct berth_footprint *footprint,
						float places)
{
	uint32_t index =
		histogram->count < BERTH_HISTOGRAM_BINS ? histogram->count++ : rarest(histogram);

	histogram->keys[index] = key_of(footprint);
	histogram->bins[index] =
		(struct berth_histogram_bin){ .footprint = *footprint, .places = places };
	return &histogram->bins[index];
}

void berth_histogram_fade(struct berth_histogram *histogram)
{
	for (uint32_t i = 0; i < histogram->count; i++) {
		float *frequency = &histogram->bins[i].frequency;

		*frequency = *frequency < LEAST_FREQUENCY ? 0 : *frequency / 2;
	}
}
