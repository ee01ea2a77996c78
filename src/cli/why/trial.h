/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One job in one partition: its request, and the nodes that it may have. */
#ifndef BERTH_CLI_WHY_TRIAL_H
#define BERTH_CLI_WHY_TRIAL_H

#include <berth/explain.h>
#include <berth/overlay.h>

#include "cli/live/live.h"

/* Why a node of the partition is out. The first that applies counts. */
enum bar {
	BAR_FEATURES,
	BAR_EXCLUDED,
	BAR_SMALL_DISK,
	BAR_NOT_RESERVED_FOR_IT,
	LASTING_BARS,
	BAR_DOWN = LASTING_BARS,
	BAR_RESERVED,
	BAR_OTHER_USER,
	BARS,
};

struct job_trial {
	struct live *live;
	const job_desc_msg_t *job;
	const partition_info_t *partition;

	struct berth_job_record record; /* as the controller would have it */
	struct berth_request request;
	struct berth_gres gres[BERTH_MAX_GRES];
	uint64_t *named;  /* the nodes of --nodelist */
	uint32_t minutes; /* for which it needs its nodes */

	uint32_t partition_size;
	uint32_t barred[BARS];
	uint64_t *eligible; /* on which it could ever run */
	uint64_t *open;	    /* on which it could start now, if they had room */
	uint64_t *partly_reserved;
	struct berth_core_array *reserved_cores; /* on those */
	time_t next_reservation; /* the latest start of one that is in its way; 0 for none */
};

/* The question for libberth. It points into the trial. */
struct berth_query trial_query(const struct job_trial *trial, enum berth_question question);

/* Whether that request would fit, in place of the trial's own. */
bool trial_fits(const struct job_trial *trial, const struct berth_request *request,
		enum berth_question question);

#endif
