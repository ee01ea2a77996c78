/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The index, and all that the adapter keeps in order to hold it true to Slurm's records.
 * Every call is made under slurmctld's locks, which keep calls apart unless lock_index() does.
 */
#ifndef BERTH_SLURM_STATE_H
#define BERTH_SLURM_STATE_H

#include "slurm/compat/release.h"
#include "slurm/sync/buffer.h"

#include <berth/bitstring.h>
#include <berth/core_array.h>
#include <berth/decide.h>
#include <berth/hostlist.h>

#define SECONDS_PER_MINUTE ((time_t)60)

/* From slurm.conf. */
struct settings {
	struct berth_conf_record conf;
	bool busy_nodes_first, strict_order, reclaim_licences, soft_limits, preempt_by_qos;
	bool node_features;
	/* Of the default topology, as in struct network. */
	bool foreign_topology;
	enum berth_network network;
};

struct adapter {
	struct berth_cluster *cluster; /* the index; NULL if memory ran short */
	bool reload_due;	       /* ...or if Slurm is starting up, and it is yet to be made */
	struct berth_hostlist *names;
	uint32_t node_count;
	uint32_t generation;  /* counts rebuilds; 0 outside slurmctld */
	uint64_t job_changes; /* counts jobs added and removed */
	struct settings settings;
	const char *fault; /* the last wrong answer, in words; for a plugin that only watches */

	/* Each of the rest is private to the file of its name. */
	struct {
		time_t now; /* of the last refresh */
		uint32_t generation;
		bool for_reservation;
	} ends;
	struct {
		BUFFER(bool) indexed; /* by the topology's id: whether the index has its units */
	} exclusive_topo;
	struct {
		struct berth_core_array *cores; /* NULL until they are first asked for */
		BUFFER(uint64_t) nodes;		/* that have any */
		time_t time;			/* at which all jobs were last looked at */
	} exemption;
	struct {
		BUFFER(uint64_t) of_nodes;
		uint64_t of_configs;
		time_t nodes_checked, configs_checked;
		bool expired;
	} fingerprints;
	struct {
		BUFFER(struct network) by_id;
	} network;
	struct { /* what the last description points to */
		BUFFER(struct berth_slot) slots;
		BUFFER(uint8_t) links;
		BUFFER(uint64_t) specialised, restricted, gaps;
	} nodes;
	struct {
		BUFFER(const part_record_t *) records; /* in the order first seen */
		uint32_t count;
		uint32_t last; /* the one last looked up */
	} partitions;
	struct {
		bitstr_t *named; /* the last request's required nodes may point into it */
	} request;
	struct {
		BUFFER(uint32_t) nodes; /* of the job being read or written */
		BUFFER(struct berth_share) shares;
		BUFFER(uint64_t) details; /* the shares' cores and slots */
	} resources;
};

extern struct adapter adapter;

/* For the calls that Slurm may make with its nodes locked only for reading. Not recursive. */
void lock_index(void);
/* Undoes lock_index(). */
void unlock_index(void);

#endif
