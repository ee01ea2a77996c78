/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The check for the ALPS plugin. */
#ifndef BERTH_CLI_DOCTOR_ALPS_H
#define BERTH_CLI_DOCTOR_ALPS_H

#include "cli/doctor/doctor.h"

/* If that is selected, checks cray.conf, and compares ALPS's nodes with slurm.conf. */
void check_alps(struct doctor *doctor);

#endif
