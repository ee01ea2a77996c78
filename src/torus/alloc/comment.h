/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The words by which the plugin and the command tell each other of jobs and steps, in comments. */
#ifndef BERTH_TORUS_ALLOC_COMMENT_H
#define BERTH_TORUS_ALLOC_COMMENT_H

#include <berth/torus_table.h>

/* In a job's SystemComment. */
#define BERTH_COMMENT_BLOCK "Block="	 /* of a running job; it comes first */
#define BERTH_COMMENT_PLANNED "Planned=" /* the block whose wires are kept for a waiting job */
#define BERTH_COMMENT_FAILED "Failed="	 /* a running job's failed cnodes */

/*
 * Begins the --comment of a step that `berth block run` has started. CNODES:TOKEN:HOSTS follows,
 * where the hosts are all of its box's. The cnodes may be empty.
 */
#define BERTH_COMMENT_BOX "berth-box="

/* What follows the key in the first word that begins with it, or NULL. The comment may be NULL. */
const char *berth_comment_value(const char *comment, const char *key);

/* A placement's failed cnodes in one midplane, which need not be its own. */
struct berth_cnodes berth_failures_in(const struct berth_block_table *table,
				      const struct berth_placement *place, uint32_t cell);

/*
 * The failed cnodes of a placement by their numbers, such as "bgq0000:0-3,17;bgq0001:511", for the
 * caller to free. Empty if there are none, and NULL if memory is short.
 */
char *berth_failures_format(const struct berth_block_table *table,
			    const struct berth_placement *place);

/* Adds to the table the failures in such a text, which ends at a space. */
void berth_failures_parse(struct berth_block_table *table, const char *text);

#endif
