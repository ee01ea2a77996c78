/* SPDX-License-Identifier: GPL-2.0-or-later */
/* mix: which shapes of request have been usual lately, in bounded memory. */
#ifndef BERTH_CONS_MIX_H
#define BERTH_CONS_MIX_H

#include <berth/packing.h>

#define BERTH_MIX_SHAPES 256

struct berth_mix_shape {
	struct berth_appetite appetite; /* the first one seen stands for those close to it */
	float demand;			/* nodes asked for, fading with age */
	float places;			/* how many at once the empty cluster holds */
};

/* All zeros is an empty mix. */
struct berth_mix {
	uint32_t count;
	uint64_t keys[BERTH_MIX_SHAPES];
	struct berth_mix_shape shapes[BERTH_MIX_SHAPES];
};

/* The shape that stands for `appetite`, or NULL. */
struct berth_mix_shape *berth_mix_find(struct berth_mix *mix,
				       const struct berth_appetite *appetite);

/* Adds a shape with no demand yet. In a full mix it replaces the one with the least. */
struct berth_mix_shape *berth_mix_add(struct berth_mix *mix, const struct berth_appetite *appetite,
				      float places);

/* Halves all demand. */
void berth_mix_fade(struct berth_mix *mix);

#endif
