/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Works out what the next scheduling cycle will do with the waiting jobs. */
#ifndef BERTH_CLI_WHY_REHEARSAL_H
#define BERTH_CLI_WHY_REHEARSAL_H

#include "cli/why/turn.h"

/* Fills in the queue's plans, closures and starts. */
void rehearse(struct queue *queue);

/* Takes a job to start, with that room, for all that have `place` ahead. Takes over the room. */
void add_start(struct queue *queue, size_t place, const struct job_trial *trial, struct room *room);

#endif
