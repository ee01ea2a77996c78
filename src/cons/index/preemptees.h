/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The jobs that queries may evict. A search for victims marks them, and takes the marks off when
 * it ends.
 */
#ifndef BERTH_CONS_INDEX_PREEMPTEES_H
#define BERTH_CONS_INDEX_PREEMPTEES_H

#include "cons/index/job_table.h"

#include <berth/decide.h>

enum berth_victim_mark {
	BERTH_UNMARKED,
	BERTH_MARKED,
	BERTH_MARKED_FINAL, /* must go, and is never unmarked */
};

struct berth_preemptee {
	struct berth_victim victim;
	struct berth_job_entry *job_entry; /* NULL if it is unknown or has gone */
	bool tried;			   /* its mark may be set */
};

/* Sets the mark of a preemptee, and of the jobs that are attached to it. */
void berth_mark_victim(struct berth_cluster *cluster, const struct berth_job_entry *job_entry,
		       enum berth_victim_mark mark);

/* Unmarks the first `end` preemptees. A decision, if given, gets the marked as victims. */
void berth_marks_clear(struct berth_cluster *cluster, uint32_t end,
		       struct berth_decision *decision);

#endif
