/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Says which rule chose a job's nodes, and which node came next. */
#ifndef BERTH_CONS_REASON_H
#define BERTH_CONS_REASON_H

#include <berth/decide.h>

/* These numbers are kept in shared memory, so add to the end. */
enum berth_rule {
	BERTH_RULE_NAMED,
	BERTH_RULE_VICTIMS,
	BERTH_RULE_ONLY_ROOM,
	BERTH_RULE_WEIGHT,
	BERTH_RULE_PENALTY,
	BERTH_RULE_SELECTOR,
	BERTH_RULE_NETWORK,
	BERTH_RULE_CONTIGUOUS,
	BERTH_RULE_LAST_NODES,
	BERTH_RULE_LEAST_LOADED,
	BERTH_RULE_IDLE_GPUS,
	BERTH_RULE_LARGER_PART,
	BERTH_RULE_NEAR_CORES,
	BERTH_RULE_PACKING,
	BERTH_RULE_TIE,
	BERTH_RULE_WHOLE_JOB, /* the runner-up ranks higher, but not with the job's other nodes */
	BERTH_RULES
};

/* A node as it was before the job. */
struct berth_ranked_node {
	uint32_t node; /* BERTH_NONE for none */
	uint32_t weight, free_cpus;
};

struct berth_reason {
	enum berth_rule rule;		    /* the first that tells these two apart */
	struct berth_ranked_node chosen;    /* the worst that the job got without naming it */
	struct berth_ranked_node runner_up; /* the best that was weighed and left */
};

/* For the last decision, which must have been BERTH_OK to BERTH_NOW. Allocates nothing. */
struct berth_reason berth_decision_reason(struct berth_cluster *cluster,
					  const struct berth_query *query,
					  const struct berth_decision *decision);

#endif
