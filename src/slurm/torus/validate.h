/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks a job as it is submitted. */
#ifndef BERTH_SLURM_TORUS_VALIDATE_H
#define BERTH_SLURM_TORUS_VALIDATE_H

#include "slurm/torus/machine.h"

/* Gives it a size that a block can have, or returns an error. *message is for the user. */
int validate_job(const struct torus_machine *machine, job_desc_msg_t *job, char **message);

#endif
