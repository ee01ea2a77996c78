/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The last good berth.conf and bluegene.conf. */
#ifndef BERTH_SLURM_TORUS_CONF_FILES_H
#define BERTH_SLURM_TORUS_CONF_FILES_H

#include <berth/torus_site.h>

struct conf_files {
	struct berth_conf *berth, *bluegene; /* either may be NULL */
};

/* Reads them anew, and makes a site. On a mistake gives NULL, and keeps the earlier files. */
struct berth_site *conf_files_read(struct conf_files *files, struct berth_conf_error *problem);

/* Makes a site of them and Slurm's current nodes. NULL, with any mistake logged, on failure. */
struct berth_site *conf_files_remake_site(const struct conf_files *files);

/* Leaves it empty. */
void conf_files_free(struct conf_files *files);

#endif
