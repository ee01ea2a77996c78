/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The jobs of a cluster, by end. */
#ifndef BERTH_CONS_INDEX_END_QUEUE_H
#define BERTH_CONS_INDEX_END_QUEUE_H

#include "cons/index/job_table.h"

#include <berth/cluster.h>

/* Puts a job at the back, out of order for now. False if memory is short. */
bool berth_end_queue_add(struct berth_job_table *jobs, struct berth_job_entry *job_entry);

/* Puts the queue in order and closes its gaps. Free if nothing has changed. */
void berth_end_queue_sort(struct berth_cluster *cluster);

#endif
