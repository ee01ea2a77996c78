/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One job in one partition: its request, and the nodes that it may have. */
#ifndef BERTH_CLI_WHY_TRIAL_H
#define BERTH_CLI_WHY_TRIAL_H

#include <berth/explain.h>
#include <berth/overlay.h>

#include "cli/live/accounts.h"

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

/* The nodes that meet one of a constraint's terms; see constraint.h. */
struct node_term {
	uint64_t *nodes;
	uint32_t count;
};

/* Whose limits a job counts against. */
struct owner {
	uint32_t user;
	const char *account; /* each of these may be NULL */
	const slurmdb_qos_rec_t *qos, *partition_qos;
};

struct job_trial {
	struct live *live;
	const job_desc_msg_t *job; /* with one QOS and one reservation at most */
	const partition_info_t *partition;
	const slurm_job_info_t *submitted; /* NULL unless it has a place in the queue */
	bool replaces;			   /* it takes the place of a waiting job */
	bool heterogeneous;
	bool for_plan; /* backfill's limits count the GRES that it asks for, even on whole nodes */

	struct owner owner;
	const slurmdb_assoc_rec_t *association; /* or NULL */
	struct cap *caps;			/* see caps.h */
	size_t cap_count;
	uint32_t most_nodes;	 /* by those; 0 for no limit */
	uint64_t *counted_nodes; /* add nothing to a limit on nodes; or NULL */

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
	struct node_term *terms;
	size_t term_count;
};

/* The question for libberth, without the constraint's terms. It points into the trial. */
struct berth_query trial_query(const struct job_trial *trial, enum berth_question question);

/* For how long it needs its nodes. Slurm takes a job with no time limit to last a year. */
time_t trial_seconds(const struct job_trial *trial);

/* Whether its QOS has one of the flags, such as QOS_FLAG_NO_RESERVE. */
bool trial_qos_has(const struct job_trial *trial, uint32_t flags);

#endif
