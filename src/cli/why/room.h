/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asks libberth for room, with all of a job's constraint, and keeps the answer. */
#ifndef BERTH_CLI_WHY_ROOM_H
#define BERTH_CLI_WHY_ROOM_H

#include "cli/why/trial.h"

/* A decision that outlasts the next. */
struct room {
	struct berth_share *shares; /* only their nodes, unless it is for now */
	uint32_t node_count;
	struct berth_victim *victims;
	uint32_t victim_count;
	time_t free_at; /* when the last job in the way ends; 0 if none is */
};

/* The query is the trial's, with any changes. Fills in *room if there is any, and it is not NULL.
 */
bool find_room(const struct job_trial *trial, const struct berth_query *query, struct room *room);

/* Frees its arrays, and zeroes it. */
void room_free(struct room *room);

#endif
