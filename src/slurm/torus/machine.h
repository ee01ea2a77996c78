/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The toruses as the controller knows them. Unless noted, all calls in this folder are made
 * under slurmctld's node write lock, which is all that guards their state.
 */
#ifndef BERTH_SLURM_TORUS_MACHINE_H
#define BERTH_SLURM_TORUS_MACHINE_H

#include <berth/torus_table.h>

#include "slurm/compat/release.h"

struct torus_machine {
	struct berth_site *site; /* NULL if the configuration is unusable */
	struct berth_block_table *table;
	uint64_t *cells;   /* room for the cells of one block */
	uint64_t *outside; /* the nodes that are in no torus */
	char *folder;	   /* of the saved state and operators' commands */
	bool stood_by;	   /* atomic: another controller may have changed the saved state since */
};

/* Takes over a site, or the same one, or NULL. Blocks and faults are kept, but no jobs. */
void machine_adopt(struct torus_machine *machine, struct berth_site *site);

/* Frees all but the folder's name. */
void machine_drop_site(struct torus_machine *machine);

/* Whether there is a site, and its nodes are Slurm's, in number and by name. */
bool machine_has_current_nodes(const struct torus_machine *machine);

/* Whether any of the nodes is in a torus. There must be a site. */
bool touches_torus(const struct torus_machine *machine, const uint64_t *nodes);

/* Likewise for the nodes of a partition, which may be NULL. */
bool partition_has_torus(const struct torus_machine *machine, const part_record_t *partition);

#endif
