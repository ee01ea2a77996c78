/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What ALPS has to do with a wait, as the ALPS plugin has written it in Slurm's records. */
#ifndef BERTH_CLI_WHY_ALPS_H
#define BERTH_CLI_WHY_ALPS_H

#include "cli/live/live.h"

/* Says that, if anything. NULL is a job not yet submitted. True if there is no more to say. */
bool tell_alps(const struct live *live, const slurm_job_info_t *job);

#endif
