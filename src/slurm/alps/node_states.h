/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the states of Slurm's nodes in line with ALPS. */
#ifndef BERTH_SLURM_ALPS_NODE_STATES_H
#define BERTH_SLURM_ALPS_NODE_STATES_H

#include "slurm/alps/node_map.h"
#include "slurm/alps/shared.h"

/* Downs, drains and resumes nodes. It needs write locks on jobs, nodes and partitions. */
void alps_review_nodes(struct alps *alps, struct node_map *map);

#endif
