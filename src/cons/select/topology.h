/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Switches and blocks: both are *units*, and every unit is a set of leaves. */
#ifndef BERTH_CONS_SELECT_TOPOLOGY_H
#define BERTH_CONS_SELECT_TOPOLOGY_H

#include "cons/fit/job_totals.h"

#include <berth/cluster.h>

/* The part of a leaf that lies in one word of a node set. */
struct berth_piece {
	uint64_t nodes;
	uint32_t word, leaf;
};

struct berth_unit_entry {
	uint32_t level, size;
	uint32_t first_piece, end_piece;   /* a leaf's */
	uint32_t first_member, end_member; /* the lower units within it, leaves first */
	uint32_t parent, parent_count;	   /* the units of the next level that it is within */
	uint32_t first_node;		   /* the machine's count of nodes if it has none */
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
	/* Lists for the query in progress, each long enough for every unit. */
	struct berth_unit_entry **list;	    /* the leaves to try */
	struct berth_unit_entry **subunits; /* those of the level below that the job would use */
	struct berth_unit_entry **by_tightness; /* the leaves that could hold a segment */
};

/* Sets cluster->topology to the network with this id, or to NULL for a flat one. */
void berth_topology_select(struct berth_cluster *cluster, uint16_t id);

/* Thins out a set, so that each node dropped is under just the leaves of the last one kept. */
void berth_keep_first_of_runs(const struct berth_cluster *cluster, uint16_t id, uint64_t *nodes);

/* Frees every network. Safe after a failed start, or none. */
void berth_topology_free(struct berth_cluster *cluster);

/* Visits the pieces of leaves that lie in one word. */
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name being declared
#define BERTH_FOR_EACH_PIECE(piece, topology, word)                       \
	for (const struct berth_piece *piece =                            \
		     (topology)->by_word + (topology)->word_starts[word]; \
	     (piece) < (topology)->by_word + (topology)->word_starts[(word) + 1]; (piece)++)
// NOLINTEND(bugprone-macro-parentheses)

#endif
