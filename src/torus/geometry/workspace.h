/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a torus works out once, and the memory that its searches use. */
#ifndef BERTH_TORUS_WORKSPACE_H
#define BERTH_TORUS_WORKSPACE_H

#include <berth/torus.h>

struct berth_workspace {
	/* Geometries by volume and then by preference, each as the cell at its far corner. */
	uint32_t *geometries;
	uint32_t *first_of_volume; /* indexes them, for volumes 0 to cells + 1 */
	uint64_t *memory;	   /* holds all the sets below */
	/* For steps of 1, 2, 4, ...: the cells from which that step does not wrap. */
	uint64_t *inner[BERTH_MAX_DIMS];
	uint64_t *faces[BERTH_MAX_DIMS];  /* the cells at position 0 */
	uint64_t *needed[BERTH_MAX_DIMS]; /* the positions of a query's required cells */
	uint64_t *padded[2];		  /* with a set's worth of zeros on either side */
	uint64_t *layers;   /* for each dimension and one more: cells, then wires by dimension */
	uint64_t *stack;    /* one set for each position that a block may pick */
	uint64_t *claimed;  /* cells, then wires, of the blocks of a static layout */
	uint64_t *claiming; /* likewise, of the one that is being added */
};

#endif
