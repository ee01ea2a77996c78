/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The rules of partitions and reservations: who may use them, when and for how much. */
#ifndef BERTH_CLI_WHY_ACCESS_H
#define BERTH_CLI_WHY_ACCESS_H

#include "cli/why/finding.h"
#include "cli/why/trial.h"

/* What the job's partition or reservation has against it. */
struct finding check_access(const struct job_trial *trial);

/* Whether the reservation has begun, and names the job's user, or an account or group of it. */
bool is_member(const struct job_trial *trial, const reserve_info_t *reservation);

#endif
