/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the torus plugin exports for its job_submit companion. */
#ifndef BERTH_SLURM_TORUS_COMPANION_H
#define BERTH_SLURM_TORUS_COMPANION_H

#include "slurm/compat/release.h"

/* Gives a new job a size that a block can have, or refuses it. Read locks suffice. */
int berth_torus_validate(job_desc_msg_t *job, char **message);

#endif
