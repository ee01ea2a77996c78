/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The nodes of a live cluster, in libberth's terms. */
#ifndef BERTH_CLI_LIVE_NODES_H
#define BERTH_CLI_LIVE_NODES_H

#include "cli/live/live.h"

/* Fills in live->shapes. */
void live_describe_nodes(struct live *live);

#endif
