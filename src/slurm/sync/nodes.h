/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Describes Slurm's nodes to libberth. */
#ifndef BERTH_SLURM_NODES_H
#define BERTH_SLURM_NODES_H

#include "slurm/compat/release.h"

#include <berth/cluster.h>

/* For berth_machine.describe; false for a hole. What *node points to lasts until the next call. */
bool describe_node(void *context, uint32_t index, struct berth_node *node);
/* Whether a node's GRES is described device by device, not as a count. */
bool has_devices(const gres_state_t *gres);
/* Whether it is GPUs that have files, but of which Slurm keeps no record by device. */
bool has_bare_gpus(const gres_state_t *gres);
/* Frees the last description. */
void nodes_free(void);

#endif
