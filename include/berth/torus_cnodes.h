/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * torus_cnodes: the inside of a Blue Gene/Q midplane, 4x4x4x4x2 compute nodes on
 * 16 nodeboards. Cnodes are numbered in the order of their names, E fastest.
 */
#ifndef BERTH_TORUS_CNODES_H
#define BERTH_TORUS_CNODES_H

#include <berth/torus.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BERTH_CNODES 512
#define BERTH_CNODE_DIMS 5
#define BERTH_BOARD_CNODES (BERTH_CNODES / BERTH_BOARDS)

struct berth_cnodes {
	uint64_t bits[BERTH_CNODES / 64];
};

/* All zeros for no box. */
struct berth_cnode_box {
	uint8_t corner[BERTH_CNODE_DIMS], sides[BERTH_CNODE_DIMS];
};

/* What a job says of its size. Zero means "not said". */
struct berth_cnode_request {
	uint32_t cnodes, cpus, tasks;
	uint32_t cpus_per_cnode, tasks_per_cnode;
};

/* The torus in which sub-blocks are sought; NULL if memory is short. */
struct berth_torus *berth_midplane_create(void);

/* Finds a box of the next legal size from `count` up. */
bool berth_cnodes_find(struct berth_torus *midplane, const struct berth_cnodes *free,
		       uint32_t count, struct berth_cnode_box *box);

/* The cnodes that a request comes to, before any rounding up; at least 1. */
uint32_t berth_cnodes_requested(const struct berth_cnode_request *request);

/* Up to a power of two that is at least `smallest`, or else to whole midplanes. */
uint32_t berth_cnodes_round_up(uint32_t count, uint32_t smallest);

/* The box of an aligned run of 1, 2, 4, 8 or 16 boards; 0 boards stands for all. */
struct berth_cnode_box berth_boards_box(uint32_t first, uint32_t boards);

/* How many cnodes it has; 0 for no box. */
uint32_t berth_cnode_box_size(const struct berth_cnode_box *box);

/* The set of those cnodes. */
struct berth_cnodes berth_cnode_box_members(const struct berth_cnode_box *box);

#define BERTH_CNODE_BOX_TEXT (2 * BERTH_CNODE_DIMS + 2)

/* Writes "00000x11311", or "31231" for one cnode. */
void berth_cnode_box_format(char text[BERTH_CNODE_BOX_TEXT], const struct berth_cnode_box *box);

/* Reads the same from *text, and moves that on. */
bool berth_cnode_box_parse(struct berth_cnode_box *box, const char **text);

#ifdef __cplusplus
}
#endif

#endif
