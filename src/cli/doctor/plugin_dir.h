/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The check of PluginDir. */
#ifndef BERTH_CLI_DOCTOR_PLUGIN_DIR_H
#define BERTH_CLI_DOCTOR_PLUGIN_DIR_H

#include "cli/doctor/doctor.h"

/* Checks that SelectType and PluginDir lead Slurm to a Berth that it will accept. */
void check_plugin_dir(struct doctor *doctor);

/* The folders of PluginDir, or Slurm's own if that is not set, with no "/" at their ends. */
char **plugin_folders(const struct conf *conf, size_t *count);

/* Whether a folder of PluginDir is one of Berth's, by its name. */
bool is_berths_folder(const char *folder);

/* Frees the array too. */
void free_plugin_folders(char **folders, size_t count);

#endif
