/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * torus: a grid of cells, the blocks that can be cut from it, and the search for one.
 *
 * Cells are numbered with the last dimension changing fastest. A set of wires is
 * one set of cells for each dimension, each starting on a word: the wire that
 * leads from a cell to its successor has that cell's number.
 */
#ifndef BERTH_TORUS_H
#define BERTH_TORUS_H

#include <berth/bitstring.h>
#include <berth/torus_spec.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BERTH_MAX_CELLS (1U << 18)
#define BERTH_MAX_LINE 256 /* the length of a wired or switched dimension */
#define BERTH_BOARDS 16

enum berth_dim_kind {
	BERTH_MESH,	/* a block's positions are a run */
	BERTH_RING,	/* a run that may wrap */
	BERTH_WIRED,	/* any positions; the block owns the wires that join them */
	BERTH_SWITCHED, /* any positions */
};

struct berth_dim {
	uint32_t length;
	enum berth_dim_kind kind;
	bool mesh_by_default;
	bool no_passthrough;
};

struct berth_grid {
	uint32_t rank;
	struct berth_dim dims[BERTH_MAX_DIMS];
	bool power_of_two_sides;
	bool first_dim_fastest; /* corners are tried in Blue Gene's order, not in that of cells */
	uint32_t shape_count;	/* 0 allows every geometry */
	const struct berth_point *shapes; /* a side of 0 stands for any */
};

/* Read the fields freely. A search uses the workspace, so callers serialise searches. */
struct berth_torus {
	struct berth_grid grid; /* less its shapes */
	uint32_t cells, words;
	uint32_t strides[BERTH_MAX_DIMS];
	bool wired; /* in any dimension */
	struct berth_workspace *workspace;
};

/* A block's positions in one dimension. */
struct berth_span {
	uint32_t start, size;
	bool mesh;			     /* its ends are not joined */
	uint64_t picks[BERTH_MAX_LINE / 64]; /* only if the dimension is wired or switched */
};

struct berth_block {
	uint32_t machine;
	uint32_t first_board, boards; /* a small block's nodeboards; 0 boards for whole cells */
	struct berth_span spans[BERTH_MAX_DIMS];
};

struct berth_torus_query {
	const struct berth_block_spec *spec;
	uint32_t least, most; /* cells */
	bool largest_first;
	const uint64_t *cells;	  /* those that are free */
	const uint64_t *wires;	  /* those that are free; unused if no dimension is wired */
	const uint64_t *required; /* cells, or NULL */
};

/* Why there can be no such grid, as a constant text; or NULL. */
const char *berth_grid_fault(const struct berth_grid *grid);

/* NULL if the grid is faulty or memory is short. */
struct berth_torus *berth_torus_create(const struct berth_grid *grid);

/* Accepts NULL. */
void berth_torus_destroy(struct berth_torus *torus);

/* The coordinates of a cell. */
struct berth_point berth_torus_point(const struct berth_torus *torus, uint32_t cell);

/* The cell at these coordinates, which must lie in the grid. */
uint32_t berth_torus_cell(const struct berth_torus *torus, const struct berth_point *point);

/* The geometries of one volume, in the order in which they are tried. False past the last. */
bool berth_torus_geometry(const struct berth_torus *torus, uint32_t volume, uint32_t index,
			  struct berth_point *sides);

/* The least volume from `least` up that the spec could have if all were free, or 0. */
uint32_t berth_torus_next_size(const struct berth_torus *torus, const struct berth_block_spec *spec,
			       uint32_t least);

/*
 * Finds the first block that fits. It allocates nothing. The work is bounded: on
 * wired or switched lines far longer than Blue Gene's, a block may be missed.
 */
bool berth_torus_find(struct berth_torus *torus, const struct berth_torus_query *query,
		      struct berth_block *block);

/* Makes a span of `size` positions from `start`, wrapping if need be. */
struct berth_span berth_span_run(const struct berth_dim *dim, uint32_t start, uint32_t size,
				 enum berth_conn conn);
/* Works out all else from the picks of a wired or switched span. */
void berth_span_finish(const struct berth_dim *dim, struct berth_span *span, enum berth_conn conn);

/* Whether the position is one of the span's. */
bool berth_span_has(const struct berth_dim *dim, const struct berth_span *span, uint32_t position);

/* The block of one cell. */
struct berth_block berth_block_at(const struct berth_torus *torus, uint32_t cell);

/* In cells; a small block counts as its whole cell. */
uint32_t berth_block_size(const struct berth_torus *torus, const struct berth_block *block);

/* Its cell with the lowest number. */
uint32_t berth_block_first_cell(const struct berth_torus *torus, const struct berth_block *block);

/* Adds its cells to a set. */
void berth_block_add_cells(const struct berth_torus *torus, const struct berth_block *block,
			   uint64_t *cells);

/* Adds the wires that it owns to a set. */
void berth_block_add_wires(const struct berth_torus *torus, const struct berth_block *block,
			   uint64_t *wires);

/* Whether the cell is one of its own. */
bool berth_block_has(const struct berth_torus *torus, const struct berth_block *block,
		     uint32_t cell);

/* Whether it owns the wire that leads from the cell along that dimension. */
bool berth_block_has_wire(const struct berth_torus *torus, const struct berth_block *block,
			  uint32_t cell, uint32_t dim);

/* Whether it owns a wire from the cell, but not the cell. */
bool berth_block_passes_through(const struct berth_torus *torus, const struct berth_block *block,
				uint32_t cell);

/* Whether its geometry, connections and start are as the spec says. */
bool berth_block_suits(const struct berth_torus *torus, const struct berth_block *block,
		       const struct berth_block_spec *spec);

/* Whether they have the same machine, cells, connections and nodeboards. */
bool berth_blocks_equal(const struct berth_torus *torus, const struct berth_block *a,
			const struct berth_block *b);
/* Whether they share a wire or a cell; small blocks, a nodeboard. */
bool berth_blocks_conflict(const struct berth_torus *torus, const struct berth_block *a,
			   const struct berth_block *b);

/* Its nodeboards on each of its cells, one bit each. */
static inline uint32_t berth_block_boards(const struct berth_block *block)
{
	return ((1U << (block->boards ? block->boards : BERTH_BOARDS)) - 1) << block->first_board;
}

#ifdef __cplusplus
}
#endif

#endif
