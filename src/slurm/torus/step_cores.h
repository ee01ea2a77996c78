/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives a step on a box of cnodes their cores, on releases that tell the plugin of steps. */
#ifndef BERTH_SLURM_TORUS_STEP_CORES_H
#define BERTH_SLURM_TORUS_STEP_CORES_H

#include "slurm/torus/machine.h"

/* Acts on a new step of `berth block run` whose box is free. The job write lock suffices. */
void give_step_its_cores(const struct torus_machine *machine, step_record_t *step);

#endif
