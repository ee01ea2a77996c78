/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts a plain step on a box of its job's block, on releases that tell the plugin of steps. */
#ifndef BERTH_SLURM_TORUS_STEPS_H
#define BERTH_SLURM_TORUS_STEPS_H

#include "slurm/torus/machine.h"

/* Moves a new step, if it may be moved and a box is free. The job write lock suffices. */
void move_step_to_box(const struct torus_machine *machine, step_record_t *step);

#endif
