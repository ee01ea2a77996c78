/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds a running controller's shared memory, and copies it. The writer is never held up. */
#ifndef BERTH_STATS_READER_H
#define BERTH_STATS_READER_H

#include "stats/segment.h"

enum stats_finding {
	STATS_FOUND,
	STATS_ABSENT,
	STATS_UNREADABLE, /* it is another version's, or damaged */
};

/*
 * Believes only segments that root or `slurm_user` has made. With STATS_FOUND, fills in all of
 * `copy` but its header: its `plugin` is valid, and every text has an end.
 */
enum stats_finding stats_read(const struct stats_controller *controller, uid_t slurm_user,
			      struct stats_segment *copy);

#endif
