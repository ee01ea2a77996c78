/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds every corner of a box at once: the free cells are ANDed with themselves,
 * shifted along a dimension by growing steps until the side is covered.
 */
#include "torus/geometry/erode.h"

#include "torus/geometry/span.h"
#include "torus/geometry/workspace.h"

/* 64 bits from bit `offset` of at[0] on. A shift by 64 is undefined, so that one has two parts. */
static inline uint64_t window(const uint64_t *at, unsigned offset)
{
	return at[0] >> offset | at[1] << 1 << (63 - offset);
}

/* Keeps the cells whose neighbour 2^power further along is there too. False if none is left. */
static bool keep_pairs(const struct berth_torus *torus, uint64_t *restrict to,
		       const uint64_t *restrict from, uint32_t d, uint32_t power)
{
	const struct berth_dim *dim = &torus->grid.dims[d];
	size_t words = torus->words;
	const uint64_t *inner = torus->workspace->inner[d] + power * words;
	size_t ahead = (size_t)torus->strides[d] << power;
	size_t wrapped = 64 * words + ahead - (size_t)torus->strides[d] * dim->length;
	const uint64_t *near = from + ahead / 64;
	const uint64_t *far = from - words + wrapped / 64;
	uint64_t wraps = dim->kind == BERTH_RING ? UINT64_MAX : 0;
	uint64_t any = 0;

	for (size_t i = 0; i < words; i++) {
		to[i] = from[i] & ((window(near + i, ahead % 64) & inner[i]) |
				   (window(far + i, wrapped % 64) & ~inner[i] & wraps));
		any |= to[i];
	}
	return any;
}

bool berth_erode(struct berth_torus *torus, uint64_t *corners, const uint64_t *from,
		 const struct berth_point *sides)
{
	uint64_t *const *padded = torus->workspace->padded;
	int current = 0;

	berth_bits_copy(padded[0], from, torus->cells);
	for (uint32_t d = 0; d < sides->rank; d++) {
		uint32_t side = berth_dim_scatters(&torus->grid.dims[d]) ? 1 : sides->at[d];

		for (uint32_t covered = 1; covered < side; current = !current) {
			uint32_t most = side - covered < covered ? side - covered : covered;
			uint32_t power = 31 - __builtin_clz(most); /* its base-2 logarithm */

			if (!keep_pairs(torus, padded[!current], padded[current], d, power)) {
				berth_bits_clear_all(corners, torus->cells);
				return false;
			}
			covered += 1U << power;
		}
	}
	berth_bits_copy(corners, padded[current], torus->cells);
	return true;
}
