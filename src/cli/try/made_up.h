/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Jobs for a site that brings no log. */
#ifndef BERTH_CLI_TRY_MADE_UP_H
#define BERTH_CLI_TRY_MADE_UP_H

#include "cli/try/cluster.h"

/* For every chosen partition, without submit times. The same nodes always get the same jobs. */
void make_up_jobs(struct jobs *jobs, const struct cluster *cluster);

#endif
