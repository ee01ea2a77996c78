/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The check of the running slurmctld. */
#ifndef BERTH_CLI_DOCTOR_CONTROLLER_H
#define BERTH_CLI_DOCTOR_CONTROLLER_H

#include "cli/doctor/doctor.h"

/* Checks that it has loaded Berth's plugin, and that the file has not been replaced since. */
void check_controller(struct doctor *doctor);

#endif
