/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Chooses a job's block during select_p_job_test(). */
#ifndef BERTH_SLURM_TORUS_PLACE_H
#define BERTH_SLURM_TORUS_PLACE_H

#include <berth/decide.h>

#include "slurm/job_test/call.h"
#include "slurm/sync/buffer.h"
#include "slurm/sync/request.h"
#include "slurm/torus/machine.h"
#include "slurm/torus/plan.h"

struct selection {
	const struct torus_machine *machine;
	struct plan plan;

	/* The test in progress. */
	const struct job_test *test; /* NULL for a reservation that comes without one */
	struct berth_block_spec spec;
	const uint64_t *required;
	uint32_t cnodes; /* 0 for whole nodes */
	bool needs_block;
	struct berth_node_selector node_selector;
	struct berth_placement placement;
	struct berth_share share;
	BUFFER(uint64_t) cores, candidates;

	/* The last job that was told it can start, and where. */
	const job_record_t *pending_job;
	struct berth_placement pending_placement;
};

/* Before the decision: fits the request and the query to the torus. False refuses them. */
bool selection_adjust_query(struct selection *selection, const struct job_test *test,
			    struct job_request *asked, struct berth_query *query);

/* After one that succeeded: gives a small job its cnodes' cores, and notes the block. */
void selection_adjust_decision(struct selection *selection, const struct job_test *test,
			       struct berth_decision *decision);

/* Like selection_adjust_query(), for nodes to reserve. `existing` is NULL for a new reservation. */
bool selection_adjust_reservation(struct selection *selection, const slurmctld_resv_t *existing,
				  struct berth_request *request, struct berth_query *query);

/* Gives the block that was last chosen for this job to start in, once. */
bool take_pending_placement(struct selection *selection, const job_record_t *job,
			    struct berth_placement *placement);

/* Forgets that block and the plan, and frees the buffers. */
void selection_reset(struct selection *selection);

#endif
