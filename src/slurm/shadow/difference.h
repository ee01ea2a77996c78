/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One test that stock and Berth have answered differently. */
#ifndef BERTH_SLURM_SHADOW_DIFFERENCE_H
#define BERTH_SLURM_SHADOW_DIFFERENCE_H

#include "slurm/shadow/answer.h"
#include "slurm/sync/request.h"

#include "stats/counts.h"

struct difference {
	enum stats_disagreement kind;
	const job_record_t *job;	 /* Slurm's record, with stock's answer in it */
	const struct job_request *asked; /* as Berth read it, before stock wrote anything */
	struct answer stock, berth;
	struct denied_cores denied_cores;
	bool by_order; /* the bills agree once Berth is held to stock's nodes, or its tasks */
	bool unread;   /* Berth could not read the request, so `asked` has only its record */
};

#endif
