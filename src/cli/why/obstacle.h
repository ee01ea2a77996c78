/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Words for what keeps a job from fitting. */
#ifndef BERTH_CLI_WHY_OBSTACLE_H
#define BERTH_CLI_WHY_OBSTACLE_H

#include "cli/why/trial.h"

/* Prints what binds, in whole sentences. The job must not fit. */
void tell_obstacle(const struct job_trial *trial, enum berth_question question);

#endif
