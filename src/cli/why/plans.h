/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Backfill's plans: it keeps whole nodes for a job, from the moment at which they will be free. */
#ifndef BERTH_CLI_WHY_PLANS_H
#define BERTH_CLI_WHY_PLANS_H

#include "cli/why/queue.h"

struct span {
	time_t start, end;
};

/* Takes out the nodes that are planned during the span, for a job behind so many others. Returns
 * when the first such plan ends, or 0. */
time_t remove_planned(const struct queue *queue, size_t ahead, struct span span, uint64_t *nodes);

/* Likewise, but leaves those that are only guessed. */
void remove_surely_planned(const struct queue *queue, size_t ahead, struct span span,
			   uint64_t *nodes);

/* Takes out the nodes that a plan which is not shown may have before that moment. */
void remove_choices(const struct queue *queue, size_t ahead, time_t end, uint64_t *nodes);

/* Slurm marks a node that it plans for, though before 24.11 only if it is idle. */
bool may_be_planned(const node_info_t *node);

/* When the first plan on any of the nodes begins, or 0. */
time_t first_plan_on(const struct queue *queue, size_t ahead, const uint64_t *nodes);

/* The plan that the controller shows for a job; one with no nodes if there is none. */
struct plan published_plan(const struct queue *queue, const struct competitor *job);

/* A plan for those nodes. */
struct plan plan_for_room(const struct queue *queue, const struct room *room, struct span span);

/*
 * The plan that backfill would make; one with no nodes if there is none in sight. Each moment that
 * is tried takes one from *effort, and the search ends at 0.
 */
struct plan make_plan(const struct queue *queue, const struct job_trial *trial,
		      const struct position *position, uint32_t *effort);

/*
 * A job in several partitions shows its nodes for one, and may show its start for another, in which
 * a limit denied it a plan. Moves the plan to when its nodes can be had; true if that is a change.
 */
bool correct_start(const struct queue *queue, const struct job_trial *trial,
		   const struct position *position, struct plan *published, uint32_t *effort);

/*
 * Finds which nodes of a plan from make_plan() are only guessed. Returns the set that backfill
 * could choose from, for the caller to free, or NULL if it has no choice.
 */
uint64_t *find_choice(const struct queue *queue, const struct job_trial *trial, size_t ahead,
		      struct plan *plan, uint32_t *effort);

/* Whether it needs no node while that is planned for one of so many jobs. */
bool plan_is_clear(const struct queue *queue, size_t ahead, const struct plan *plan);

#endif
