/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whose a plugin is, and for which Slurm it was built. */
#ifndef BERTH_CLI_DOCTOR_IDENTITY_H
#define BERTH_CLI_DOCTOR_IDENTITY_H

#include <limits.h>
#include <stdbool.h>

struct identity {
	bool is_plugin; /* if not, the rest is empty */
	bool is_berth;
	bool is_shadow; /* Berth's, but it lets stock decide */
	bool is_stale;	/* Berth's, but a file of Slurm's has been replaced since it was built */
	char slurm_version[16];
	char replaced[PATH_MAX]; /* that file */
};

/* Reads the file's symbols. Loading it would run its code, and may fail outside slurmctld. */
struct identity identify_plugin(const char *path);

/* Likewise for the plugin of a SelectType, such as "cons_tres", in one of PluginDir's folders. */
struct identity identify_in(const char *folder, const char *select_type);

#endif
