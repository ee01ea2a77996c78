/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The threads that carry out the mirror's tasks. */
#ifndef BERTH_SLURM_ALPS_WORKERS_H
#define BERTH_SLURM_ALPS_WORKERS_H

#include "slurm/alps/shared.h"

struct workers {
	pthread_t threads[BERTH_MIRROR_WORKERS];
	size_t count;
};

/* Starts as many as it can. */
void workers_start(struct workers *workers, struct alps *alps);

/* Waits for them. They end once alps->closing is set and they are woken. */
void workers_join(struct workers *workers);

#endif
