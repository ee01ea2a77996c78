/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The cluster as libslurm shows it to this user.
 *
 * Nodes are numbered as in `nodes`, and every set here is a set of them.
 * Failures exit with a message.
 */
#ifndef BERTH_CLI_LIVE_LIVE_H
#define BERTH_CLI_LIVE_LIVE_H

#include <berth/bitstring.h>
#include <berth/cluster.h>

#include "slurm/compat/libslurm.h"

/* When a job that is hidden or suspended ends. */
#define UNKNOWN_END (INT64_MAX / 2)

/* A switch or a block. */
struct live_switch {
	char *name;
	uint32_t level;
	uint32_t size; /* of a block */
	uint64_t *nodes;
};

/* It is never freed, so make it static. */
struct live {
	time_t now;
	slurm_conf_t *conf;
	struct berth_conf_record settings;
	job_info_msg_t *jobs;
	node_info_msg_t *nodes; /* NULL if PrivateData hides them; so are the next two */
	partition_info_msg_t *partitions;
	reserve_info_msg_t *reservations;

	uint32_t node_count;
	uint32_t named_count;
	const node_info_t **by_name;
	uint64_t *present;
	uint64_t *completing; /* take no job until the last one has been cleaned up */
	uint64_t *up;	      /* may be given a job: not down, drained or silent */

	uint64_t **partition_nodes, **reservation_nodes; /* made when first asked for */

	/* Filled in by live_load_accounts(). */
	struct live_accounts *accounts;

	/* The rest is filled in by live_model(). */
	struct berth_node *shapes;
	struct berth_cluster *cluster;
	uint64_t *guessed; /* hold hidden jobs, of which only the sums are known */
	enum berth_network network;
	struct live_switch *switches;
	size_t switch_count;
	uint32_t *block_sizes; /* of the aggregated blocks, from the smallest */
	size_t block_size_count;
	bool only_aggregates_bind; /* single blocks are not a level */
	char **words;		   /* GRES names and types; each is known by its place, from 1 */
	size_t word_count;
};

/* Such as JOB_RUNNING, without the flags. */
static inline uint32_t base_state(const slurm_job_info_t *job)
{
	return job->job_state & JOB_STATE_BASE;
}

static inline bool is_waiting(const slurm_job_info_t *job)
{
	return base_state(job) == JOB_PENDING;
}

/* Whether it holds at any time from `start` until `end`. */
static inline bool reservation_meets(const reserve_info_t *reservation, time_t start, time_t end)
{
	return reservation->end_time > start && reservation->start_time < end;
}

/* Asks the controller. */
void live_load(struct live *live);

/* node_count if there is no such node. */
uint32_t live_node_called(const struct live *live, const char *name);

/* The caller frees the set. Unknown names are passed over; the list may be NULL. */
uint64_t *live_nodes_in(const struct live *live, const char *hostlist);

/* Adds those of a job that has started to the set. */
void live_add_nodes_of(const struct live *live, const slurm_job_info_t *job, uint64_t *nodes);

/* The default partition if `name` is NULL; NULL if there is none. */
const partition_info_t *live_partition(const struct live *live, const char *name);

/* The next of the partitions in which a job waits, or NULL. *place begins at 0. */
const partition_info_t *live_next_partition(const struct live *live, const slurm_job_info_t *job,
					    size_t *place);

/* The nodes that a waiting job names, if it needs no others; or NULL. The caller frees the set. */
uint64_t *live_named_nodes(const struct live *live, const slurm_job_info_t *job);

/* The set belongs to `live`. */
const uint64_t *live_partition_nodes(struct live *live, const partition_info_t *partition);

/* NULL if the name is NULL, or if there is no such reservation in sight. */
const reserve_info_t *live_reservation(const struct live *live, const char *name);

/* The set belongs to `live`. */
const uint64_t *live_reservation_nodes(struct live *live, const reserve_info_t *reservation);

/* The partition may be NULL. */
struct berth_partition_record live_partition_record(const struct live *live,
						    const partition_info_t *partition);

/* The number for a GRES name or type; 0 for an empty one. */
uint32_t live_word(struct live *live, const char *word);

/* The number after a key such as "bf_window=" in a list of parameters, which may be NULL. */
uint32_t parameter_in(const char *list, const char *key, uint32_t standard);

/* Whether a job can pass one that is ahead in the queue. */
bool live_backfills(const struct live *live);

#endif
