/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Chooses the nodes and cores of a new reservation, on releases that leave that to the plugin. */
#ifndef BERTH_SLURM_RESERVATIONS_H
#define BERTH_SLURM_RESERVATIONS_H

#include "slurm/compat/release.h"

/* The nodes, for Slurm to free; or NULL. *cores has those excluded, and gets those chosen. */
bitstr_t *choose_reservation(const resv_desc_msg_t *asked, uint32_t node_count,
			     bitstr_t *candidates, bitstr_t **cores);

#endif
