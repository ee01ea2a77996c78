/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * torus_spec: the shape that a job asks for, as in "geometry=2x2x4,conn=TTM,norotate".
 */
#ifndef BERTH_TORUS_SPEC_H
#define BERTH_TORUS_SPEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BERTH_MAX_DIMS 6

/* Coordinates, or the sides of a box. A rank of 0 means that there are none. */
struct berth_point {
	uint32_t rank;
	uint32_t at[BERTH_MAX_DIMS];
};

enum berth_conn {
	BERTH_CONN_NAV, /* no preference */
	BERTH_CONN_TORUS,
	BERTH_CONN_MESH,
};

/* All zeros is a spec for nothing in particular. */
struct berth_block_spec {
	struct berth_point geometry, start;
	bool no_rotate;
	uint32_t conn_count; /* as written; a single one has been copied to every dimension */
	enum berth_conn conn[BERTH_MAX_DIMS];
	uint32_t cnodes, tasks_per_cnode;
};

/*
 * The parsers return the cause of a failure, a constant text, or else NULL.
 * A spec may be NULL, and words in it that are not Berth's are passed over.
 */
const char *berth_block_spec_parse(struct berth_block_spec *spec, const char *text);

/* Reads "2x0x4" or "2,0,4" from *text, and moves that on. A "*" is read as 0. */
const char *berth_point_parse(struct berth_point *point, const char **text);

/* Reads "mesh", "T,T,M,T" or "TTMT" from *text into the spec, and moves that on. */
const char *berth_conn_parse(struct berth_block_spec *spec, const char **text);

/* The product of the sides, or UINT32_MAX if that is more. */
uint32_t berth_point_volume(const struct berth_point *sides);

/* Whether these sides are the requested ones, in any order that the spec allows. */
bool berth_block_spec_allows(const struct berth_block_spec *spec, const struct berth_point *sides);

#define BERTH_POINT_TEXT ((size_t)BERTH_MAX_DIMS * 11)

/* Writes "2x0x4". */
void berth_point_format(char text[BERTH_POINT_TEXT], const struct berth_point *point);

#ifdef __cplusplus
}
#endif

#endif
