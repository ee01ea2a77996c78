/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One job in one partition: its request, the nodes that it may have, and words for the outcome. */
#ifndef BERTH_CLI_WHY_TRIAL_H
#define BERTH_CLI_WHY_TRIAL_H

#include <berth/explain.h>

#include "cli/why/submission.h"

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
	uint64_t **reserved_cores; /* by node, for those */
	time_t next_reservation;   /* the latest start of one that is in its way; 0 for none */
};

/* Given the first three fields, fills in the rest. The trial must not be moved afterwards. */
void trial_begin(struct job_trial *trial);
void trial_end(struct job_trial *trial);

/* Its parts. */
void read_job_request(struct job_trial *trial);
void find_candidates(struct job_trial *trial);

/* It points into the trial. */
struct berth_query trial_query(const struct job_trial *trial, enum berth_question question);
bool trial_fits(const struct job_trial *trial, const struct berth_request *request,
		enum berth_question question);

/* The partition's limit that the job breaks, as a sentence that the caller frees; or NULL. */
char *broken_limit(const struct job_trial *trial);

/* These print whole sentences. */
void tell_obstacle(const struct job_trial *trial, enum berth_question question,
		   const struct berth_obstacle *obstacle);

/* Under the torus plugin: says what keeps the job from a block, if anything does. */
enum block_outcome {
	NO_BLOCK_NEEDED,
	BLOCK_FREE,
	BLOCK_LATER,
	BLOCK_NEVER,
};
enum block_outcome tell_block(const struct job_trial *trial);

struct advice {
	enum berth_question question; /* that the job failed */
	bool held_back;		      /* by something that no such change would cure */
	bool says_gpus_per_node;
};

void tell_remedies(const struct job_trial *trial, const struct advice *advice);

#endif
