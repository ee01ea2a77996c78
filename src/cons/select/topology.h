/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Switches and blocks: both are *units*, and every unit is a set of leaves. */
#ifndef BERTH_CONS_TOPOLOGY_H
#define BERTH_CONS_TOPOLOGY_H

#include "cons/search.h"

/* The part of a leaf that lies in one word of a node set. */
struct berth_piece {
	uint64_t nodes;
	uint32_t word, leaf;
};

struct berth_unit_entry {
	uint32_t level, size;
	uint32_t first_piece, end_piece;   /* a leaf's */
	uint32_t first_member, end_member; /* the lower units within it, leaves first */
	/* The rest belongs to the query in progress. */
	uint32_t picked;
	uint32_t span; /* the leaves that the job would use under it; 0 if it is ruled out */
	uint64_t worth;
	struct berth_amount open;
};

struct berth_topology {
	struct berth_topology *next;
	uint16_t id;
	enum berth_network network;
	uint32_t leaf_count, unit_count;
	struct berth_unit_entry *units; /* by level */
	uint32_t *members;
	struct berth_piece *by_leaf, *by_word;
	uint32_t *word_starts; /* in by_word */
	uint64_t *nodes;       /* under any leaf */
	struct berth_unit_entry **list;
};

/* topology.c */
void berth_topology_select(struct berth_cluster *cluster, uint16_t id);
void berth_topology_free(struct berth_cluster *cluster);

/* Visits the pieces of leaves that lie in one word. */
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name being declared
#define BERTH_FOR_EACH_PIECE(piece, topology, word)                       \
	for (const struct berth_piece *piece =                            \
		     (topology)->by_word + (topology)->word_starts[word]; \
	     (piece) < (topology)->by_word + (topology)->word_starts[(word) + 1]; (piece)++)
// NOLINTEND(bugprone-macro-parentheses)

/* blocks.c: a job that has whole blocks shares them with no other. */
bool berth_blocks_matter(const struct berth_search *search);
void berth_bar_blocks(const struct berth_search *search, uint64_t *nodes);
/* Marks the jobs that may not share a block with the chosen nodes. */
void berth_clear_blocks(struct berth_search *search);

/* compact.c */
bool berth_fill_close(struct berth_search *search, const struct berth_job_totals *job_totals);

/* Of the sizes up to `nodes`, none above the result can be placed whole on the candidate list's
 * blocks. */
uint32_t berth_largest_in_blocks(struct berth_search *search, uint32_t nodes);

#endif
