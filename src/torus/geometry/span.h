/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What libberth needs of spans, beyond torus.h. */
#ifndef BERTH_TORUS_GEOMETRY_SPAN_H
#define BERTH_TORUS_GEOMETRY_SPAN_H

#include <berth/torus.h>

/* Whether a block may have any positions of the dimension, rather than a run of them. */
static inline bool berth_dim_scatters(const struct berth_dim *dim)
{
	return dim->kind >= BERTH_WIRED;
}

/* Whether a span of this size has its ends unjoined, if it asks for that connection. */
bool berth_span_is_mesh(const struct berth_dim *dim, uint32_t size, enum berth_conn conn);

/* The positions from which the span takes the outgoing wire. */
struct berth_span berth_span_wires(const struct berth_dim *dim, const struct berth_span *span);

#endif
