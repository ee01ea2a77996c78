/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Ends the jobs that must leave a block. These calls need the job write lock too. */
#ifndef BERTH_SLURM_TORUS_EVICT_H
#define BERTH_SLURM_TORUS_EVICT_H

#include <berth/torus_command.h>

#include "slurm/torus/machine.h"

/* Empties the blocks with failed cnodes whose jobs all have a QOS in RebootQOSList. */
void hasten_reboots(const struct torus_machine *machine);

/* Kills the jobs that an operator's command puts out of their blocks. */
void end_jobs(const struct torus_machine *machine, const struct berth_block_command *command);

/* Drains the nodes of a block that will not boot, and requeues its jobs. */
void abandon_block(const struct torus_machine *machine, const struct berth_block *block,
		   const char *nodes);

#endif
