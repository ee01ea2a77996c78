/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The thread that brings the mirror's results to Slurm. */
#ifndef BERTH_SLURM_ALPS_AGENT_H
#define BERTH_SLURM_ALPS_AGENT_H

#include "slurm/alps/node_map.h"
#include "slurm/alps/shared.h"

/* Set the first two, and zero the rest. */
struct alps_agent {
	struct alps *alps;
	struct node_map *map;
	pthread_t thread;
	bool started;
	int64_t lease_waiting_since;
};

/* Logs a failure. */
void agent_start(struct alps_agent *agent);

/* Waits for it. It ends once alps->closing is set. */
void agent_join(struct alps_agent *agent);

#endif
