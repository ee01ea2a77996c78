/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What only the ALPS plugin needs of slurmctld, and how that differs between releases. */
#ifndef BERTH_SLURM_ALPS_CONTROLLER_H
#define BERTH_SLURM_ALPS_CONTROLLER_H

#include "slurm/compat/controller.h"

#if SLURM_SINCE(24, 11)
#include "src/stepmgr/srun_comm.h"
#else
#include "src/slurmctld/srun_comm.h"
#endif

/* Up to 24.11 no two plugins may share an id. Later, CR_Core and its like need stock's. */
#define ALPS_PLUGIN_ID (SLURM_SINCE(25, 5) ? SELECT_PLUGIN_CONS_TRES : 131)

#endif
