/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Builds a torus: its geometries in order of preference, and the masks for searching it. */
#include "torus/geometry/grid.h"

#include <stdlib.h>

#include "torus/geometry/span.h"
#include "torus/geometry/workspace.h"

/* The fields of a geometry's sort key: one that holds a cell or a length, and one for a rank. */
#define FIELD_BITS 20
#define RANK_BITS 3

_Static_assert(BERTH_MAX_CELLS < 1U << FIELD_BITS && BERTH_MAX_DIMS < 1U << RANK_BITS,
	       "a field of the sort key is too narrow");

const char *berth_grid_fault(const struct berth_grid *grid)
{
	uint64_t cells = 1;

	if (!grid->rank || grid->rank > BERTH_MAX_DIMS)
		return "a torus has 1 to 6 dimensions";
	for (uint32_t d = 0; d < grid->rank; d++) {
		cells *= grid->dims[d].length;
		if (!cells)
			return "every dimension must be at least 1 long";
		if (cells > BERTH_MAX_CELLS)
			return "a torus has at most 262144 cells";
		if (berth_dim_scatters(&grid->dims[d]) && grid->dims[d].length > BERTH_MAX_LINE)
			return "a wired or switched dimension is at most 256 long";
	}
	return NULL;
}

struct berth_point berth_torus_point(const struct berth_torus *torus, uint32_t cell)
{
	struct berth_point point = { .rank = torus->grid.rank };

	for (uint32_t d = point.rank; d--; cell /= torus->grid.dims[d].length)
		point.at[d] = cell % torus->grid.dims[d].length;
	return point;
}

uint32_t berth_torus_cell(const struct berth_torus *torus, const struct berth_point *point)
{
	uint32_t cell = 0;

	for (uint32_t d = 0; d < torus->grid.rank; d++)
		cell += point->at[d] * torus->strides[d];
	return cell;
}

static struct berth_point sides_up_to(const struct berth_torus *torus, uint32_t far_corner)
{
	struct berth_point sides = berth_torus_point(torus, far_corner);

	for (uint32_t d = 0; d < sides.rank; d++)
		sides.at[d]++;
	return sides;
}

static bool is_listed(const struct berth_grid *grid, const struct berth_point *sides)
{
	for (uint32_t d = 0; grid->power_of_two_sides && d < grid->rank; d++)
		if (sides->at[d] & (sides->at[d] - 1))
			return false;
	for (uint32_t i = 0; i < grid->shape_count; i++) {
		const uint32_t *listed = grid->shapes[i].at;
		uint32_t d = 0;

		while (d < grid->rank && (!listed[d] || listed[d] == sides->at[d]))
			d++;
		if (d == grid->rank)
			return true;
	}
	return !grid->shape_count;
}

/* Volume, then fewer partial dimensions, then less of their lines left over. */
static uint64_t sort_key_of(const struct berth_grid *grid, const struct berth_point *sides)
{
	uint64_t partial = 0;
	uint64_t left_over = 0;

	for (uint32_t d = 0; d < grid->rank; d++) {
		uint32_t rest = grid->dims[d].length - sides->at[d];

		partial += rest > 0;
		left_over += sides->at[d] > 1 && rest > 1 ? rest : 0;
	}
	return ((uint64_t)berth_point_volume(sides) << RANK_BITS | partial) << FIELD_BITS |
	       left_over;
}

static int ascending(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left;
	uint64_t b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static bool list_geometries(const struct berth_torus *torus, const struct berth_grid *grid)
{
	struct berth_workspace *workspace = torus->workspace;
	uint64_t *keys = malloc(torus->cells * sizeof(*keys));
	uint32_t count = 0;

	workspace->geometries = malloc(torus->cells * sizeof(uint32_t));
	workspace->first_of_volume = calloc(torus->cells + 2, sizeof(uint32_t));
	if (!keys || !workspace->geometries || !workspace->first_of_volume) {
		free(keys);
		return false;
	}
	for (uint32_t cell = 0; cell < torus->cells; cell++) {
		struct berth_point sides = sides_up_to(torus, cell);

		if (!is_listed(grid, &sides))
			continue;
		keys[count++] = sort_key_of(grid, &sides) << FIELD_BITS | cell;
		workspace->first_of_volume[berth_point_volume(&sides) + 1]++;
	}
	qsort(keys, count, sizeof(*keys), ascending);
	for (uint32_t i = 0; i < count; i++)
		workspace->geometries[i] = keys[i] & ((1U << FIELD_BITS) - 1);
	for (uint32_t volume = 0; volume <= torus->cells; volume++)
		workspace->first_of_volume[volume + 1] += workspace->first_of_volume[volume];
	free(keys);
	return true;
}

static void mark_below(const struct berth_torus *torus, uint32_t d, uint32_t end, uint64_t *cells)
{
	size_t period = (size_t)torus->strides[d] * torus->grid.dims[d].length;

	for (size_t first = 0; first < torus->cells; first += period)
		berth_bits_set_range(cells, first, first + (size_t)end * torus->strides[d]);
}

static bool allocate_sets(const struct berth_torus *torus)
{
	struct berth_workspace *workspace = torus->workspace;
	uint32_t rank = torus->grid.rank;
	size_t words = torus->words;
	size_t block_sets = rank + 1; /* cells, and wires by dimension */
	size_t layer_sets = (rank + 1) * block_sets;
	size_t padded_sets = 8; /* two empty ones before, between and after the two in use */
	size_t sets = padded_sets + layer_sets + 2 * block_sets;

	/* `needed` and `faces`; then its part of the stack, or `inner` for each power of two. */
	for (uint32_t d = 0; d < rank; d++) {
		const struct berth_dim *dim = &torus->grid.dims[d];

		sets += 2 + (berth_dim_scatters(dim) ? dim->length + 1 : FIELD_BITS);
	}

	uint64_t *next = workspace->memory = calloc(sets * words, sizeof(uint64_t));

	if (!next)
		return false;
	workspace->padded[0] = next + 2 * words;
	workspace->padded[1] = next + 5 * words;
	workspace->layers = next + padded_sets * words;
	workspace->claimed = workspace->layers + layer_sets * words;
	workspace->claiming = workspace->claimed + block_sets * words;
	next = workspace->claiming + block_sets * words;
	for (uint32_t d = 0; d < rank; d++) {
		const struct berth_dim *dim = &torus->grid.dims[d];

		workspace->needed[d] = next;
		workspace->faces[d] = next + words;
		workspace->inner[d] = next += 2 * words;
		mark_below(torus, d, 1, workspace->faces[d]);
		for (uint32_t step = 1; !berth_dim_scatters(dim) && step < dim->length; step *= 2) {
			mark_below(torus, d, dim->length - step, next);
			next += words;
		}
	}
	workspace->stack = next;
	return true;
}

struct berth_torus *berth_torus_create(const struct berth_grid *grid)
{
	struct berth_torus *torus = berth_grid_fault(grid) ? NULL : calloc(1, sizeof(*torus));

	if (!torus)
		return NULL;
	torus->grid = *grid;
	torus->grid.shape_count = 0;
	torus->grid.shapes = NULL;
	torus->cells = 1;
	for (uint32_t d = grid->rank; d--;) {
		torus->strides[d] = torus->cells;
		torus->cells *= grid->dims[d].length;
		torus->wired |= grid->dims[d].kind == BERTH_WIRED;
	}
	torus->words = BERTH_WORDS(torus->cells);
	torus->workspace = calloc(1, sizeof(*torus->workspace));
	if (torus->workspace && list_geometries(torus, grid) && allocate_sets(torus))
		return torus;
	berth_torus_destroy(torus);
	return NULL;
}

void berth_torus_destroy(struct berth_torus *torus)
{
	if (torus && torus->workspace) {
		free(torus->workspace->geometries);
		free(torus->workspace->first_of_volume);
		free(torus->workspace->memory);
		free(torus->workspace);
	}
	free(torus);
}

bool berth_torus_geometry(const struct berth_torus *torus, uint32_t volume, uint32_t index,
			  struct berth_point *sides)
{
	const uint32_t *first = torus->workspace->first_of_volume;

	if (volume > torus->cells || index >= first[volume + 1] - first[volume])
		return false;
	*sides = sides_up_to(torus, torus->workspace->geometries[first[volume] + index]);
	return true;
}

bool berth_torus_permits(const struct berth_torus *torus, const struct berth_block_spec *spec,
			 const struct berth_point *sides)
{
	if (spec->conn_count > sides->rank || (spec->start.rank && spec->start.rank != sides->rank))
		return false;
	for (uint32_t d = 0; torus->wired && d < sides->rank; d++) {
		const struct berth_dim *dim = &torus->grid.dims[d];
		uint32_t size = sides->at[d];

		if (dim->kind == BERTH_WIRED && dim->no_passthrough && size > 1 &&
		    size < dim->length && !berth_span_is_mesh(dim, size, spec->conn[d]))
			return false;
	}
	return berth_block_spec_allows(spec, sides);
}

uint32_t berth_torus_next_size(const struct berth_torus *torus, const struct berth_block_spec *spec,
			       uint32_t least)
{
	struct berth_point sides;

	for (uint32_t volume = least; volume <= torus->cells; volume++)
		for (uint32_t i = 0; berth_torus_geometry(torus, volume, i, &sides); i++)
			if (berth_torus_permits(torus, spec, &sides))
				return volume;
	return 0;
}
