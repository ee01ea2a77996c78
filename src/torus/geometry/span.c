/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A block's positions in one dimension, and the wires that join them. */
#include "torus/geometry/span.h"

bool berth_span_is_mesh(const struct berth_dim *dim, uint32_t size, enum berth_conn conn)
{
	if (size == 1 || dim->kind == BERTH_SWITCHED)
		return false;
	if (dim->kind != BERTH_WIRED)
		return dim->kind == BERTH_MESH || size < dim->length;
	if (conn == BERTH_CONN_NAV)
		return dim->mesh_by_default && size < dim->length;
	return conn == BERTH_CONN_MESH;
}

/* The start follows the longest gap. Of equal gaps, the one at the line's end wins. */
void berth_span_finish(const struct berth_dim *dim, struct berth_span *span, enum berth_conn conn)
{
	size_t last = berth_bits_previous(span->picks, dim->length);
	size_t first = berth_bits_next(span->picks, dim->length, 0);
	size_t longest = first + dim->length - 1 - last;
	size_t previous = first;

	span->start = first;
	span->size = 0;
	BERTH_FOR_EACH_BIT(position, span->picks, dim->length) {
		if (position > previous + 1 + longest) {
			longest = position - previous - 1;
			span->start = position;
		}
		previous = position;
		span->size++;
	}
	span->mesh = berth_span_is_mesh(dim, span->size, conn);
}

struct berth_span berth_span_run(const struct berth_dim *dim, uint32_t start, uint32_t size,
				 enum berth_conn conn)
{
	struct berth_span span = {
		.start = size < dim->length ? start : 0,
		.size = size,
		.mesh = berth_span_is_mesh(dim, size, conn),
	};

	for (uint32_t i = 0; berth_dim_scatters(dim) && i < size; i++)
		berth_bits_set(span.picks, (start + i) % dim->length);
	return span;
}

bool berth_span_has(const struct berth_dim *dim, const struct berth_span *span, uint32_t position)
{
	if (berth_dim_scatters(dim))
		return berth_bits_test(span->picks, position);
	return (position + dim->length - span->start) % dim->length < span->size;
}

struct berth_span berth_span_wires(const struct berth_dim *dim, const struct berth_span *span)
{
	if (dim->kind != BERTH_WIRED || span->size == 1)
		return (struct berth_span){ 0 };
	if (!span->mesh)
		return berth_span_run(dim, 0, dim->length, BERTH_CONN_NAV);

	size_t last = berth_bits_previous(span->picks, span->start);

	if (last == SIZE_MAX)
		last = berth_bits_previous(span->picks, dim->length);
	return berth_span_run(dim, span->start, (last + dim->length - span->start) % dim->length,
			      BERTH_CONN_NAV);
}
