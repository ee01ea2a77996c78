/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job is offered when its turn comes in the next scheduling cycle. */
#ifndef BERTH_CLI_WHY_TURN_H
#define BERTH_CLI_WHY_TURN_H

#include "cli/why/queue.h"

/* Things that cannot be known. A turn takes those that it is cautious of to go against the job. */
enum doubt {
	DOUBT_HIDDEN = 1 << 0,
	DOUBT_POSITION = 1 << 1,
	DOUBT_COMPLETING = 1 << 2,
	DOUBT_DEPTH = 1 << 3,
	DOUBT_ARRAY = 1 << 4,
	DOUBT_LIMITED = 1 << 5,
	DOUBT_PASSED_BY = 1 << 6,
	DOUBT_TIMING = 1 << 7,
	ALL_DOUBTS = (1 << 8) - 1,
};

struct turn {
	struct queue *queue;
	const struct job_trial *trial;
	const struct position *position;
	unsigned cautious; /* enum doubt */
	bool reached;	   /* by backfill */
	bool hopeful;	   /* that plans which are not shown are not where they are guessed to be */
};

/* How a job gets its nodes. */
struct outcome {
	struct finding finding; /* later, for CAUSE_ROOM, if it gets none */
	struct room room;
	uint64_t *offered; /* the nodes that it chose from */
	bool by_backfill;
};

/* Makes the cluster hold the sure starts that a job behind so many others sees. Lasts until the
 * next call or turn. */
struct claims apply_starts(struct queue *queue, size_t ahead);

/* Whether it has room on those nodes now, if need be by preemption. `room` may be NULL. */
bool room_now(const struct turn *turn, const uint64_t *nodes, struct room *room);

/* Tries the main scheduler, and then backfill. */
struct outcome take_turn(const struct turn *turn);

/* Frees its room and its set. */
void outcome_free(struct outcome *outcome);

#endif
