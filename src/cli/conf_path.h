/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds slurm.conf without libslurm, which exits on a file that it dislikes. */
#ifndef BERTH_CLI_CONF_PATH_H
#define BERTH_CLI_CONF_PATH_H

/* $SLURM_CONF, or the first of the usual places that has a file, or else the most usual. */
const char *usual_slurm_conf(void);

#endif
