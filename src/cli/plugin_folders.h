/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The folders of PluginDir, and which of them are Berth's. */
#ifndef BERTH_CLI_PLUGIN_FOLDERS_H
#define BERTH_CLI_PLUGIN_FOLDERS_H

#include "cli/slurm_conf.h"

#define SHADOW_FOLDER "/lib/berth/shadow"

/* A way to select Berth: a SelectType, and how the name of its folder ends. */
struct form {
	const char *select_type;
	const char *folder;
};

extern const struct form berth_forms[5];
#define DROP_IN_FORM (&berth_forms[0])

/* NULL unless the folder is one of Berth's, by its name. */
const struct form *form_of_folder(const char *folder);

/* The folders of PluginDir, or Slurm's own if that is not set, with no "/" at their ends. */
char **plugin_folders(const struct conf *conf, size_t *count);

/* Frees the array too. */
void free_plugin_folders(char **folders, size_t count);

#endif
