/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the first block that fits. Mesh and ring dimensions are chosen all at
 * once, by erosion. Then each wired or switched one, from the last to the first,
 * picks its positions and *folds* the grid: what is free at all of them is kept
 * at position 0, in a new layer, for the dimensions that remain.
 */
#include <berth/torus.h>

#include <string.h>

#include "torus/geometry/erode.h"
#include "torus/geometry/grid.h"
#include "torus/geometry/span.h"
#include "torus/geometry/workspace.h"

/* Effort is counted in words folded. Past this much, only runs are tried. Mira needs a tenth. */
#define FULL_SEARCH_EFFORT (1U << 22)
/* Past this much, the search gives up. */
#define MOST_EFFORT (4 * FULL_SEARCH_EFFORT)
/* What a fold costs apart from its words, so that the bounds hold on a tiny grid too. */
#define FOLD_OVERHEAD 8

struct search {
	struct berth_torus *torus;
	const struct berth_torus_query *query;
	struct berth_point sides;
	uint32_t needed[BERTH_MAX_DIMS]; /* how many positions are required */
	uint64_t effort;
	struct berth_block *block;
};

/* One dimension's choice of positions. */
struct line {
	struct search *search;
	uint32_t d;
	uint64_t *stack;
	size_t room; /* the cells that the remaining dimensions need */
	uint32_t open_count;
	uint8_t open[BERTH_MAX_LINE]; /* positions that would do by themselves */
};

static bool choose_below(struct search *search, uint32_t end, uint64_t *stack);

/* Layer n is what is free once dimensions n and up are chosen. Set 0 is cells; 1 + d, wires. */
static uint64_t *layer(const struct berth_torus *torus, uint32_t n, uint32_t set)
{
	return torus->workspace->layers + ((size_t)n * (torus->grid.rank + 1) + set) * torus->words;
}

static bool needs_wires(const struct search *search, uint32_t d)
{
	return search->torus->grid.dims[d].kind == BERTH_WIRED && search->sides.at[d] > 1;
}

/* Keeps the cells of `kept` whose line has `from` set at the position, and counts them. */
static size_t fold(const struct line *line, uint64_t *to, const uint64_t *kept,
		   const uint64_t *from, uint32_t position)
{
	const struct berth_torus *torus = line->search->torus;
	size_t offset = (size_t)position * torus->strides[line->d];
	size_t count = 0;

	line->search->effort += torus->words + FOLD_OVERHEAD;
	for (size_t i = 0, source = offset / 64; i < torus->words; i++, source++) {
		uint64_t low = source < torus->words ? from[source] : 0;
		uint64_t high = source + 1 < torus->words ? from[source + 1] : 0;

		to[i] = kept[i] & (low >> offset % 64 | high << 1 << (63 - offset % 64));
		count += to[i] ? __builtin_popcountll(to[i]) : 0;
	}
	return count;
}

static bool fold_span(const struct line *line, uint64_t *to, const uint64_t *from,
		      const struct berth_span *span)
{
	BERTH_FOR_EACH_BIT(position, span->picks, BERTH_MAX_LINE)
		if (fold(line, to, to, from, position) < line->room)
			return false;
	return true;
}

/* Goes on to the next dimension, given the corners at which the span's cells are free. */
static bool follow_span(const struct line *line, const uint64_t *corners)
{
	struct search *search = line->search;
	const struct berth_torus *torus = search->torus;
	const struct berth_block_spec *spec = search->query->spec;
	uint32_t d = line->d;
	const struct berth_dim *dim = &torus->grid.dims[d];
	struct berth_span *span = &search->block->spans[d];

	berth_span_finish(dim, span, spec->conn[d]);
	if ((spec->start.rank && spec->start.at[d] != span->start) ||
	    (search->needed[d] &&
	     !berth_bits_subset(torus->workspace->needed[d], span->picks, dim->length)))
		return false;
	berth_bits_copy(layer(torus, d, 0), corners, torus->cells);
	if (span->mesh) {
		struct berth_span wires = berth_span_wires(dim, span);

		if (!fold_span(line, layer(torus, d, 0), layer(torus, d + 1, 1 + d), &wires))
			return false;
	}
	for (uint32_t later = 0; later < d; later++) {
		if (!needs_wires(search, later))
			continue;

		uint64_t *wires = layer(torus, d, 1 + later);

		berth_bits_copy(wires, torus->workspace->faces[d], torus->cells);
		BERTH_FOR_EACH_BIT(position, span->picks, dim->length)
			fold(line, wires, wires, layer(torus, d + 1, 1 + later), position);
	}
	return choose_below(search, d, line->stack + (span->size + 1) * torus->words);
}

/* Picking the highest position first, and lowest first, gives the sets in order of bit mask. */
static bool try_sets(const struct line *line, uint32_t left, uint32_t end, uint64_t *corners)
{
	struct search *search = line->search;
	const struct berth_torus *torus = search->torus;
	uint64_t *picks = search->block->spans[line->d].picks;
	const uint64_t *needed = torus->workspace->needed[line->d];
	uint32_t limit =
		end < line->open_count ? line->open[end] : torus->grid.dims[line->d].length;

	if (!left)
		return follow_span(line, corners);
	for (uint32_t i = left - 1; i < end && search->effort < FULL_SEARCH_EFFORT; i++) {
		uint32_t position = line->open[i];

		if (search->needed[line->d] &&
		    (berth_bits_count_range(needed, position + 1, limit) ||
		     berth_bits_count_range(needed, 0, position) >= left))
			continue;
		if (fold(line, corners + torus->words, corners, layer(torus, line->d + 1, 0),
			 position) < line->room)
			continue;
		berth_bits_set(picks, position);
		if (try_sets(line, left - 1, i, corners + torus->words))
			return true;
		berth_bits_clear(picks, position);
	}
	return false;
}

/* In order of bit mask too: runs that hold the last position come last, the most wrapped first. */
static bool try_runs(const struct line *line)
{
	struct search *search = line->search;
	const struct berth_torus *torus = search->torus;
	const struct berth_dim *dim = &torus->grid.dims[line->d];
	struct berth_span *span = &search->block->spans[line->d];
	uint32_t size = search->sides.at[line->d];
	uint32_t unwrapped = dim->length - size;
	uint64_t *corners = line->stack + torus->words;

	for (uint32_t i = 0; i < (unwrapped ? dim->length : 1) && search->effort < MOST_EFFORT;
	     i++) {
		*span = berth_span_run(dim, i < unwrapped ? i : dim->length - 1 - (i - unwrapped),
				       size, BERTH_CONN_NAV);
		berth_bits_copy(corners, line->stack, torus->cells);
		if (fold_span(line, corners, layer(torus, line->d + 1, 0), span) &&
		    follow_span(line, corners))
			return true;
	}
	return false;
}

static bool choose_positions(struct line *line)
{
	struct search *search = line->search;
	const struct berth_torus *torus = search->torus;
	uint32_t d = line->d;
	const struct berth_dim *dim = &torus->grid.dims[d];
	uint32_t size = search->sides.at[d];

	for (uint32_t later = 0; later < d; later++)
		line->room *=
			berth_dim_scatters(&torus->grid.dims[later]) ? search->sides.at[later] : 1;
	berth_bits_copy(line->stack, torus->workspace->faces[d], torus->cells);
	/* A torus takes all the wires of its lines, whichever positions it has. */
	if (needs_wires(search, d) &&
	    !berth_span_is_mesh(dim, size, search->query->spec->conn[d])) {
		struct berth_span all = berth_span_run(dim, 0, dim->length, BERTH_CONN_NAV);

		if (!fold_span(line, line->stack, layer(torus, d + 1, 1 + d), &all))
			return false;
	}
	if (dim->no_passthrough && dim->kind == BERTH_WIRED)
		return try_runs(line);
	for (uint32_t position = 0; position < dim->length && search->effort < FULL_SEARCH_EFFORT;
	     position++)
		if (fold(line, line->stack + torus->words, line->stack, layer(torus, d + 1, 0),
			 position) >= line->room)
			line->open[line->open_count++] = (uint8_t)position;
	search->block->spans[d] = (struct berth_span){ 0 };
	return try_sets(line, size, line->open_count, line->stack) ||
	       (search->effort >= FULL_SEARCH_EFFORT && try_runs(line));
}

/* The corner that comes first when the first dimension changes fastest. */
static size_t first_by_columns(const struct berth_torus *torus, const uint64_t *corners)
{
	size_t best = torus->cells;
	size_t best_rank = SIZE_MAX;

	BERTH_FOR_EACH_BIT(cell, corners, torus->cells) {
		struct berth_point point = berth_torus_point(torus, cell);
		size_t rank = 0;

		for (uint32_t d = point.rank; d--;)
			rank = rank * torus->grid.dims[d].length + point.at[d];
		if (rank < best_rank) {
			best_rank = rank;
			best = cell;
		}
	}
	return best;
}

static bool take_corner(const struct search *search, const uint64_t *corners)
{
	const struct berth_torus *torus = search->torus;
	size_t cell = torus->grid.first_dim_fastest ? first_by_columns(torus, corners)
						    : berth_bits_next(corners, torus->cells, 0);

	if (cell == torus->cells)
		return false;

	struct berth_point corner = berth_torus_point(torus, cell);

	for (uint32_t d = 0; d < corner.rank; d++)
		if (!berth_dim_scatters(&torus->grid.dims[d]))
			search->block->spans[d] =
				berth_span_run(&torus->grid.dims[d], corner.at[d],
					       search->sides.at[d], BERTH_CONN_NAV);
	return true;
}

/* Chooses positions in the dimensions below `end`, from that layer. */
static bool choose_below(struct search *search, uint32_t end, uint64_t *stack)
{
	const struct berth_torus *torus = search->torus;
	uint32_t next = end;

	while (next && !berth_dim_scatters(&torus->grid.dims[next - 1]))
		next--;
	if (!next)
		return take_corner(search, layer(torus, end, 0));
	if (next < end)
		memcpy(layer(torus, next, 0), layer(torus, end, 0),
		       sizeof(uint64_t) * (next + 1) * torus->words);
	return choose_positions(
		&(struct line){ .search = search, .d = next - 1, .stack = stack, .room = 1 });
}

static bool run_is_wanted(const struct search *search, uint32_t d, uint32_t start)
{
	const struct berth_point *requested = &search->query->spec->start;
	const uint64_t *needed = search->torus->workspace->needed[d];
	uint32_t length = search->torus->grid.dims[d].length;
	uint32_t end = start + search->sides.at[d];

	if ((requested->rank && requested->at[d] != start) ||
	    (start && search->sides.at[d] == length))
		return false;
	if (!search->needed[d])
		return true;
	if (end <= length)
		return berth_bits_count_range(needed, start, end) == search->needed[d];
	return !berth_bits_count_range(needed, end - length, start);
}

static void drop_unwanted(const struct search *search, uint64_t *corners)
{
	const struct berth_torus *torus = search->torus;

	BERTH_FOR_EACH_BIT(cell, corners, torus->cells) {
		struct berth_point corner = berth_torus_point(torus, cell);

		for (uint32_t d = 0; d < corner.rank; d++)
			if (!berth_dim_scatters(&torus->grid.dims[d]) &&
			    !run_is_wanted(search, d, corner.at[d]))
				berth_bits_clear(corners, cell);
	}
}

static bool try_geometry(struct search *search)
{
	struct berth_torus *torus = search->torus;
	const struct berth_torus_query *query = search->query;
	uint32_t rank = torus->grid.rank;

	for (uint32_t d = 0; d < rank; d++)
		if (search->needed[d] > search->sides.at[d])
			return false;
	search->effort += torus->words;
	if (!berth_torus_permits(torus, query->spec, &search->sides) ||
	    !berth_erode(torus, layer(torus, rank, 0), query->cells, &search->sides))
		return false;
	for (uint32_t d = 0; d < rank; d++)
		if (needs_wires(search, d) &&
		    !berth_erode(torus, layer(torus, rank, 1 + d), query->wires + d * torus->words,
				 &search->sides))
			return false;
	if (query->required || query->spec->start.rank) {
		search->effort += torus->cells;
		drop_unwanted(search, layer(torus, rank, 0));
	}
	return choose_below(search, rank, torus->workspace->stack);
}

/* The geometry as the user wrote it goes before its rotations. */
static bool try_volume(struct search *search, uint32_t volume)
{
	const struct berth_point *given = &search->query->spec->geometry;

	for (int rotated = !given->rank; rotated < 2; rotated++)
		for (uint32_t i = 0; search->effort < MOST_EFFORT &&
				     berth_torus_geometry(search->torus, volume, i, &search->sides);
		     i++)
			if ((memcmp(given, &search->sides, sizeof(*given)) != 0) == rotated &&
			    try_geometry(search))
				return true;
	return false;
}

static bool project_required(struct search *search)
{
	const struct berth_torus *torus = search->torus;
	uint64_t *const *needed = torus->workspace->needed;

	for (uint32_t d = 0; d < torus->grid.rank; d++)
		berth_bits_clear_all(needed[d], torus->cells);
	BERTH_FOR_EACH_BIT(cell, search->query->required, torus->cells) {
		struct berth_point point = berth_torus_point(torus, cell);

		for (uint32_t d = 0; d < point.rank; d++) {
			search->needed[d] += !berth_bits_test(needed[d], point.at[d]);
			berth_bits_set(needed[d], point.at[d]);
		}
	}
	return berth_bits_subset(search->query->required, search->query->cells, torus->cells);
}

bool berth_torus_find(struct berth_torus *torus, const struct berth_torus_query *query,
		      struct berth_block *block)
{
	struct search search = { .torus = torus, .query = query, .block = block };
	size_t most = berth_bits_count(query->cells, torus->cells);
	size_t least = query->least;

	most = query->most < most ? query->most : most;
	if (query->spec->geometry.rank) {
		uint32_t volume = berth_point_volume(&query->spec->geometry);

		if (volume < least || volume > most)
			return false;
		least = most = volume;
	}
	if (query->required && !project_required(&search))
		return false;
	*block = (struct berth_block){ 0 };
	for (size_t step = 0; least + step <= most; step++)
		if (try_volume(&search, query->largest_first ? most - step : least + step))
			return true;
	return false;
}
