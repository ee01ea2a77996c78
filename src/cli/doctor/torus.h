/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The check for the torus plugin. */
#ifndef BERTH_CLI_DOCTOR_TORUS_H
#define BERTH_CLI_DOCTOR_TORUS_H

#include "cli/doctor/doctor.h"

/* If that is selected, checks that it can find its machine among the nodes of slurm.conf. */
void check_torus(struct doctor *doctor);

#endif
