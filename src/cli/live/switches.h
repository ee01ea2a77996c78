/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The topology of a live cluster. */
#ifndef BERTH_CLI_LIVE_SWITCHES_H
#define BERTH_CLI_LIVE_SWITCHES_H

#include "cli/live/live.h"

/* Fills in live->network and live->switches. */
void live_read_switches(struct live *live);

#endif
