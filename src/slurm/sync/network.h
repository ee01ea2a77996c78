/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's topologies, as networks of the index. */
#ifndef BERTH_SLURM_NETWORK_H
#define BERTH_SLURM_NETWORK_H

#include "slurm/compat/release.h"

#include <berth/cluster.h>
#include <berth/network.h>

struct network {
	uint16_t id;
	enum berth_network kind;
	bool known;   /* the index has it */
	bool foreign; /* it is neither switches nor blocks, so its own plugin chooses among nodes */
	bool binding; /* and that plugin may refuse a job */
};

/* A partition's network, which the index gets when it is first asked for. NULL for the default. */
struct network network_of(const part_record_t *partition);
/* For when the index is made anew. */
void networks_forget(void);
/* Adds a leaf with a copy of these nodes to a description. */
void network_add_unit(struct berth_machine *machine, bitstr_t *nodes);
/* Frees the units that were added to a description. */
void network_free_units(struct berth_machine *machine);

#endif
