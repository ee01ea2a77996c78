/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Divides a job's tasks among its nodes. */
#ifndef BERTH_CONS_SELECT_TASKS_H
#define BERTH_CONS_SELECT_TASKS_H

#include "cons/select/context.h"

/* How many tasks the job has on the nodes picked. */
uint64_t berth_job_tasks(const struct berth_search *search);

/* Whether the picks lie in several segments, which get even parts of the job. */
bool berth_has_segments(const struct berth_search *search);

/* Sets the order in which picks are filled: named nodes, then by weight, by LLN, and by node. */
void berth_order_turns(struct berth_search *search);

/* The tasks that one turn's quota leaves for the later ones, so that each can fill a core. */
uint64_t berth_tasks_kept_back(const struct berth_search *search, uint32_t turn);

/*
 * Each quota comes with the tasks that its node could take as its `room`, and those that it should
 * take as its `tasks`. It leaves with the tasks that it gets. False if some are left over.
 */
bool berth_divide_tasks(struct berth_search *search);

#endif
