/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the states of Slurm's nodes in line with ALPS. */
#ifndef BERTH_SLURM_ALPS_NODE_STATES_H
#define BERTH_SLURM_ALPS_NODE_STATES_H

#include "slurm/alps/node_map.h"
#include "slurm/alps/shared.h"

/* Under write locks on jobs, nodes and partitions. True if nodes may soon change again. */
bool alps_review_nodes(struct alps *alps, struct node_map *map);

#endif
