/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm ends the victims in one cycle and starts the job in another, in which others come first. */
#ifndef BERTH_CLI_WHY_RIVALS_H
#define BERTH_CLI_WHY_RIVALS_H

#include "cli/why/turn.h"

/* Whether the job starts as soon as it has preempted the victims of its room, if that has any. */
struct finding check_victims(const struct turn *turn, const struct outcome *outcome);

#endif
