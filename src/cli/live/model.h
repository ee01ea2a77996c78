/* SPDX-License-Identifier: GPL-2.0-or-later */
/* libberth's index of a live cluster. */
#ifndef BERTH_CLI_LIVE_MODEL_H
#define BERTH_CLI_LIVE_MODEL_H

#include "cli/live/live.h"

/* Builds live->cluster, with each job's record as its key. The nodes must not be hidden. */
void live_model(struct live *live);

#endif
