/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Jobs ahead that may take a job's room: once its victims have ended, or if their order changes. */
#ifndef BERTH_CLI_WHY_RIVALS_H
#define BERTH_CLI_WHY_RIVALS_H

#include "cli/why/turn.h"

/* Whether the job starts as soon as it has preempted the victims of its room, if that has any. */
struct finding check_victims(const struct turn *turn, const struct outcome *outcome);

/* Whether a job ahead may take the room, where preemption by QOS goes against the tiers. */
struct finding check_order(const struct turn *turn, const struct outcome *outcome);

#endif
