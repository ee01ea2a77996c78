/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What libberth needs of a grid, beyond torus.h. */
#ifndef BERTH_TORUS_GEOMETRY_GRID_H
#define BERTH_TORUS_GEOMETRY_GRID_H

#include <berth/torus.h>

/* The size of a set of wires, in bits. */
static inline size_t berth_wire_bits(const struct berth_torus *torus)
{
	return (size_t)64 * torus->words * torus->grid.rank;
}

/* Whether a block with these sides can meet the spec on an empty torus. */
bool berth_torus_permits(const struct berth_torus *torus, const struct berth_block_spec *spec,
			 const struct berth_point *sides);

#endif
