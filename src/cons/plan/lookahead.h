/* SPDX-License-Identifier: GPL-2.0-or-later */
/* When a job can start. */
#ifndef BERTH_CONS_PLAN_LOOKAHEAD_H
#define BERTH_CONS_PLAN_LOOKAHEAD_H

#include "cons/select/context.h"

#include <berth/cluster.h>

/* Moves the search's moment on to the earliest at which the job fits, and chooses there. */
bool berth_look_ahead(struct berth_search *search);

/* The key of the last job to end by `time`, or NULL. The end queue must be sorted. */
void *berth_last_to_end(const struct berth_cluster *cluster, int64_t time);

#endif
