/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What keeps jobs off a node that has room. */
#ifndef BERTH_CLI_MAP_CLAIM_H
#define BERTH_CLI_MAP_CLAIM_H

#include "cli/live/accounts.h"
#include "cli/map/figures.h"

struct claim {
	enum condition condition;
	const char *why;
	time_t from;	   /* a job that ends by then is not in its way */
	uint16_t tier;	   /* nor is a job from a partition above this */
	bool unsure;	   /* Slurm does not show how far it goes */
	const char *cores; /* a list of the only cores that it holds, or NULL for the whole node */
	/* With `cores`: how many further cores and idle GPUs it holds. */
	uint32_t unnamed_cores;
	uint32_t gpu_type; /* 0 for any */
	uint64_t gpus;
};

/* Those on one node. */
struct claims {
	struct claim *at;
	size_t count;
};

/* A claim on the whole node, against every job. */
struct claim outright_claim(enum condition condition, const char *why);

/* Adds a claim to those of one node. */
void add_claim(struct claims *claims, struct claim claim);

/* Adds it for each node of a host list. `claims` has an element for each node. */
void claim_nodes(const struct live *live, struct claims *claims, const char *hostlist,
		 struct claim claim);

/* Whether that word of PrivateData, such as PRIVATE_DATA_JOBS, may hide something from this user.
 */
bool may_hide(const struct live *live, uint16_t private_data);

/* Whether a node has a claim of that condition which has begun by `time`. */
bool is_claimed(const struct claims *claims, enum condition condition, time_t time);

#endif
