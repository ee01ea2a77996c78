/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The check of PluginDir. */
#ifndef BERTH_CLI_DOCTOR_PLUGIN_DIR_H
#define BERTH_CLI_DOCTOR_PLUGIN_DIR_H

#include "cli/doctor/doctor.h"

/* Checks that SelectType and PluginDir lead Slurm to a Berth that it will accept. */
void check_plugin_dir(struct doctor *doctor);

#endif
