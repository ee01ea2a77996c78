/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells what the plugin has recorded of a job. Only admins on the controller's host see any. */
#ifndef BERTH_CLI_WHY_PAST_H
#define BERTH_CLI_WHY_PAST_H

#include "cli/live/live.h"

/* Says why the job got its nodes, and for whom and why it was preempted. */
void tell_past(const struct live *live, const slurm_job_info_t *job);

/* Likewise for a job that Slurm has forgotten. False, and silent, if nothing is recorded. */
bool tell_past_of_forgotten(const struct live *live, uint32_t job_id);

#endif
