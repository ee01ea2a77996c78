/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The checks of the configuration files. */
#ifndef BERTH_CLI_DOCTOR_FILES_H
#define BERTH_CLI_DOCTOR_FILES_H

#include "cli/doctor/doctor.h"

/* Reads slurm.conf and fills in the rest of *doctor. No other check can run if it fails. */
bool check_slurm_conf(struct doctor *doctor);

/* Checks the keys and values of berth.conf, if there is one. */
void check_berth_conf(struct doctor *doctor);

#endif
