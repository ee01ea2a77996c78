/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What keeps a job out of the queue: a hold, a begin time, a dependency or its array. */
#ifndef BERTH_CLI_WHY_HOLDS_H
#define BERTH_CLI_WHY_HOLDS_H

#include "cli/why/finding.h"
#include "cli/why/submission.h"

/* It needs no nodes or partitions to be in sight. */
struct finding check_holds(const struct live *live, const struct submission *submission);

#endif
