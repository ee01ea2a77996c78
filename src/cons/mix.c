/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "mix.h"

#include <stddef.h>

/* Demand below this is forgotten, long before it could become a slow subnormal number. */
#define FAINTEST_DEMAND 1e-3F

/* Four buckets to each doubling, fewer than 256 in all. Round amounts end their bucket. */
static uint64_t bucket(uint64_t amount)
{
	if (amount <= 8)
		return amount;

	uint64_t shift = 61 - (uint64_t)__builtin_clzll(amount - 1);

	return 4 * shift + ((amount - 1) >> shift) + 1;
}

static uint64_t key_of(const struct berth_appetite *appetite)
{
	uint64_t hundredths = (appetite->share + 9) / 10;

	return (uint64_t)appetite->gpus << 32 | hundredths << 16 | bucket(appetite->cpus) << 8 |
	       bucket(appetite->memory);
}

struct berth_mix_shape *berth_mix_find(struct berth_mix *mix, const struct berth_appetite *appetite)
{
	uint64_t key = key_of(appetite);

	for (uint32_t i = 0; i < mix->count; i++)
		if (mix->keys[i] == key && mix->shapes[i].appetite.kinds == appetite->kinds)
			return &mix->shapes[i];
	return NULL;
}

static uint32_t rarest(const struct berth_mix *mix)
{
	uint32_t found = 0;
	float least = mix->shapes[0].demand;

	for (uint32_t i = 1; i < mix->count; i++) {
		if (mix->shapes[i].demand < least) {
			least = mix->shapes[i].demand;
			found = i;
		}
	}
	return found;
}

struct berth_mix_shape *berth_mix_add(struct berth_mix *mix, const struct berth_appetite *appetite,
				      float places)
{
	uint32_t index = mix->count < BERTH_MIX_SHAPES ? mix->count++ : rarest(mix);

	mix->keys[index] = key_of(appetite);
	mix->shapes[index] = (struct berth_mix_shape){ .appetite = *appetite, .places = places };
	return &mix->shapes[index];
}

void berth_mix_fade(struct berth_mix *mix)
{
	for (uint32_t i = 0; i < mix->count; i++) {
		float *demand = &mix->shapes[i].demand;

		*demand = *demand < FAINTEST_DEMAND ? 0 : *demand / 2;
	}
}
