/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a block owns: its cells and its wires. */
#include "torus/geometry/block.h"

#include <string.h>

#include "torus/geometry/span.h"
#include "torus/geometry/workspace.h"

static bool spans_meet(const struct berth_dim *dim, const struct berth_span *a,
		       const struct berth_span *b)
{
	if (berth_dim_scatters(dim))
		return berth_bits_overlap(a->picks, b->picks, dim->length);
	return berth_span_has(dim, a, b->start) || berth_span_has(dim, b, a->start);
}

struct berth_block berth_block_at(const struct berth_torus *torus, uint32_t cell)
{
	struct berth_point point = berth_torus_point(torus, cell);
	struct berth_block block = { 0 };

	for (uint32_t d = 0; d < point.rank; d++)
		block.spans[d] =
			berth_span_run(&torus->grid.dims[d], point.at[d], 1, BERTH_CONN_NAV);
	return block;
}

uint32_t berth_block_size(const struct berth_torus *torus, const struct berth_block *block)
{
	uint32_t size = 1;

	for (uint32_t d = 0; d < torus->grid.rank; d++)
		size *= block->spans[d].size;
	return size;
}

uint32_t berth_block_first_cell(const struct berth_torus *torus, const struct berth_block *block)
{
	struct berth_point point = { 0 };

	for (uint32_t d = 0; d < torus->grid.rank; d++) {
		const struct berth_dim *dim = &torus->grid.dims[d];
		const struct berth_span *span = &block->spans[d];

		if (berth_dim_scatters(dim))
			point.at[d] = berth_bits_next(span->picks, dim->length, 0);
		else if (!berth_span_has(dim, span, 0))
			point.at[d] = span->start;
	}
	return berth_torus_cell(torus, &point);
}

static void add_product(const struct berth_torus *torus, const struct berth_span *spans, uint32_t d,
			uint32_t base, uint64_t *cells)
{
	const struct berth_dim *dim = &torus->grid.dims[d];
	uint32_t position = spans[d].start;

	for (uint32_t left = spans[d].size; left;) {
		if (!berth_dim_scatters(dim) || berth_bits_test(spans[d].picks, position)) {
			uint32_t cell = base + position * torus->strides[d];

			if (d + 1 == torus->grid.rank)
				berth_bits_set(cells, cell);
			else
				add_product(torus, spans, d + 1, cell, cells);
			left--;
		}
		if (++position == dim->length)
			position = 0;
	}
}

void berth_block_add_cells(const struct berth_torus *torus, const struct berth_block *block,
			   uint64_t *cells)
{
	add_product(torus, block->spans, 0, 0, cells);
}

void berth_block_add_wires(const struct berth_torus *torus, const struct berth_block *block,
			   uint64_t *wires)
{
	struct berth_block lines = *block;

	for (uint32_t d = 0; d < torus->grid.rank; d++) {
		lines.spans[d] = berth_span_wires(&torus->grid.dims[d], &block->spans[d]);
		if (lines.spans[d].size)
			add_product(torus, lines.spans, 0, 0, wires + d * torus->words);
		lines.spans[d] = block->spans[d];
	}
}

bool berth_block_has(const struct berth_torus *torus, const struct berth_block *block,
		     uint32_t cell)
{
	struct berth_point point = berth_torus_point(torus, cell);

	for (uint32_t d = 0; d < point.rank; d++)
		if (!berth_span_has(&torus->grid.dims[d], &block->spans[d], point.at[d]))
			return false;
	return true;
}

bool berth_block_has_wire(const struct berth_torus *torus, const struct berth_block *block,
			  uint32_t cell, uint32_t dim)
{
	struct berth_block lines = *block;

	lines.spans[dim] = berth_span_wires(&torus->grid.dims[dim], &block->spans[dim]);
	return berth_block_has(torus, &lines, cell);
}

bool berth_block_passes_through(const struct berth_torus *torus, const struct berth_block *block,
				uint32_t cell)
{
	for (uint32_t d = 0; d < torus->grid.rank; d++)
		if (berth_block_has_wire(torus, block, cell, d))
			return !berth_block_has(torus, block, cell);
	return false;
}

bool berth_block_suits(const struct berth_torus *torus, const struct berth_block *block,
		       const struct berth_block_spec *spec)
{
	struct berth_point sides = { .rank = torus->grid.rank };

	if (spec->conn_count > sides.rank || (spec->start.rank && spec->start.rank != sides.rank))
		return false;
	for (uint32_t d = 0; d < sides.rank; d++) {
		const struct berth_span *span = &block->spans[d];

		sides.at[d] = span->size;
		if (spec->start.rank && spec->start.at[d] != span->start)
			return false;
		if (spec->conn[d] != BERTH_CONN_NAV &&
		    span->mesh !=
			    berth_span_is_mesh(&torus->grid.dims[d], span->size, spec->conn[d]))
			return false;
	}
	return berth_block_spec_allows(spec, &sides);
}

bool berth_blocks_equal(const struct berth_torus *torus, const struct berth_block *a,
			const struct berth_block *b)
{
	if (a->machine != b->machine || berth_block_boards(a) != berth_block_boards(b))
		return false;
	for (uint32_t d = 0; d < torus->grid.rank; d++) {
		const struct berth_span *one = &a->spans[d];
		const struct berth_span *other = &b->spans[d];

		if (one->start != other->start || one->size != other->size ||
		    one->mesh != other->mesh ||
		    memcmp(one->picks, other->picks, sizeof(one->picks)) != 0)
			return false;
	}
	return true;
}

bool berth_blocks_conflict(const struct berth_torus *torus, const struct berth_block *a,
			   const struct berth_block *b)
{
	uint32_t rank = torus->grid.rank;
	uint32_t apart = rank;

	if (a->machine != b->machine)
		return false;
	for (uint32_t d = 0; d < rank; d++) {
		if (spans_meet(&torus->grid.dims[d], &a->spans[d], &b->spans[d]))
			continue;
		/* Apart in two dimensions, they are on no common line. */
		if (apart < rank)
			return false;
		apart = d;
	}
	if (apart == rank)
		return berth_block_boards(a) & berth_block_boards(b);

	struct berth_span one = berth_span_wires(&torus->grid.dims[apart], &a->spans[apart]);
	struct berth_span other = berth_span_wires(&torus->grid.dims[apart], &b->spans[apart]);

	return berth_bits_overlap(one.picks, other.picks, BERTH_MAX_LINE);
}

bool berth_block_claim(struct berth_torus *torus, const struct berth_block *block)
{
	uint64_t *claimed = torus->workspace->claimed, *own = torus->workspace->claiming;
	size_t size = (size_t)64 * torus->words * (torus->grid.rank + 1);

	berth_bits_clear_all(own, size);
	berth_block_add_cells(torus, block, own);
	berth_block_add_wires(torus, block, own + torus->words);
	bool apart = !berth_bits_overlap(own, claimed, size);

	berth_bits_or(claimed, claimed, own, size);
	return apart;
}
