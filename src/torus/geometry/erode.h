/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds every corner of a box at once. */
#ifndef BERTH_TORUS_GEOMETRY_ERODE_H
#define BERTH_TORUS_GEOMETRY_ERODE_H

#include <berth/torus.h>

/* The corners at which a box lies within `from`, along mesh and ring dimensions. False if none. */
bool berth_erode(struct berth_torus *torus, uint64_t *corners, const uint64_t *from,
		 const struct berth_point *sides);

#endif
