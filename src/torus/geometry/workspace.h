/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a torus works out once, and the memory that its searches use. */
#ifndef BERTH_TORUS_WORKSPACE_H
#define BERTH_TORUS_WORKSPACE_H

#include <berth/torus.h>

#include <stdlib.h>
#include <string.h>

struct berth_workspace {
	/* Geometries by volume and then by preference, each as the cell at its far corner. */
	uint32_t *geometries;
	uint32_t *first_of_volume; /* indexes them, for volumes 0 to cells + 1 */
	uint64_t *memory;
	/* For steps of 1, 2, 4, ...: the cells from which that step does not wrap. */
	uint64_t *inner[BERTH_MAX_DIMS];
	uint64_t *faces[BERTH_MAX_DIMS];  /* the cells at position 0 */
	uint64_t *needed[BERTH_MAX_DIMS]; /* the positions of a query's required cells */
	uint64_t *padded[2];		  /* with a set's worth of zeros on either side */
	uint64_t *layers;  /* for each dimension and one more: cells, then wires by dimension */
	uint64_t *stack;   /* one set for each position that a block may pick */
	uint64_t *claimed; /* cells, then wires, of the blocks of a static layout */
};

static inline bool berth_dim_scatters(const struct berth_dim *dim)
{
	return dim->kind >= BERTH_WIRED;
}

/* grid.c */
bool berth_torus_permits(const struct berth_torus *torus, const struct berth_block_spec *spec,
			 const struct berth_point *sides);

/* block.c */
bool berth_span_is_mesh(const struct berth_dim *dim, uint32_t size, enum berth_conn conn);
/* The positions from which the span takes the outgoing wire. */
struct berth_span berth_span_wires(const struct berth_dim *dim, const struct berth_span *span);

/* erode.c: the corners at which a box lies within `from`, along the mesh and ring dimensions. */
bool berth_erode(struct berth_torus *torus, uint64_t *corners, const uint64_t *from,
		 const struct berth_point *sides);

#endif
