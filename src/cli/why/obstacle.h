/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Words for what keeps a job from fitting. */
#ifndef BERTH_CLI_WHY_OBSTACLE_H
#define BERTH_CLI_WHY_OBSTACLE_H

#include "cli/why/trial.h"

/* Prints the obstacle that libberth has found, in whole sentences. */
void tell_obstacle(const struct job_trial *trial, enum berth_question question,
		   const struct berth_obstacle *obstacle);

#endif
