/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job asks for, in Slurm's own terms, whether it is waiting or not yet submitted. */
#ifndef BERTH_CLI_WHY_SUBMISSION_H
#define BERTH_CLI_WHY_SUBMISSION_H

#include "cli/live/live.h"

/* It is never freed, so make it static. */
struct submission {
	job_desc_msg_t job;
	bool says_gpus_per_node; /* rather than --gres */
	char *unexamined;	 /* options that bear on selection but are left out, or NULL */
};

#endif
