/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The private controller's nodes: what they have, and how much of it running jobs hold. */
#ifndef BERTH_CLI_TRY_REPLAY_NODES_H
#define BERTH_CLI_TRY_REPLAY_NODES_H

#include "slurm/compat/replay.h"

#include "cli/try/replay/protocol.h"

/* What a job holds. It is a copy, because Slurm forgets that when it requeues the job. */
struct shares {
	struct share {
		int node;
		uint32_t cpus;
		uint64_t megabytes;
	} * list;
	size_t count;
};

/* Puts every node in service, as if its slurmd had registered. Comes before the rest. */
void bring_nodes_up(const struct replay_plan *plan);

/* Writes CLUSTER_FILE. */
void describe_cluster(void);

/* Counts a running job's resources as in use. */
struct shares take_shares(const job_record_t *job);

/* Counts them as free again, and empties `shares`. */
void return_shares(struct shares *shares);

/* Fills in the CPUs and GPUs in use, and the stranded GPUs. */
struct cluster_state node_usage(void);

#endif
