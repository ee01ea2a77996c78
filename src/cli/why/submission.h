/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job asks for, in Slurm's own terms, whether it is waiting or not yet submitted. */
#ifndef BERTH_CLI_WHY_SUBMISSION_H
#define BERTH_CLI_WHY_SUBMISSION_H

#include "cli/live/live.h"

/* Its texts are never freed. */
struct submission {
	job_desc_msg_t job;
	bool says_gpus_per_node; /* rather than --gres */
	bool heterogeneous;	 /* it is one part of such a job */
	char *unexamined;	 /* options that could keep it waiting but are left out, or NULL */
	char *foreign;		 /* options that are not sbatch's own, or NULL */

	const slurm_job_info_t *record; /* NULL unless it is waiting */
	uint32_t tasks_before;		/* those of its array that wait before it */
	bool replaces;			/* a waiting job, which is cancelled first */
	bool updated; /* it differs from its record, so the controller has yet to look at it */
};

#endif
