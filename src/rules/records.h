/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What Slurm knows of a job when it asks a select plugin, in the same form for every release.
 * Fields have Slurm's names. Zero means "not set" unless a field says otherwise.
 */
#ifndef BERTH_RULES_RECORDS_H
#define BERTH_RULES_RECORDS_H

#include <berth/request.h>

#define BERTH_RELEASE(year, month) (100 * (year) + (month))

/* SelectTypeParameters. The values are Slurm's, which are part of its protocol. */
enum berth_select_parameter {
	BERTH_CR_SOCKET = 1 << 1,
	BERTH_CR_CORE = 1 << 2,
	BERTH_CR_MEMORY = 1 << 4,
	BERTH_CR_ONE_TASK_PER_CORE = 1 << 8,
	BERTH_CR_LL_SHARED_GRES = 1 << 10,
	BERTH_CR_DEFAULT_DIST_BLOCK = 1 << 12,
	BERTH_CR_LLN = 1 << 14,
	BERTH_CR_MULTIPLE_SHARING_GRES = 1 << 15,
};

struct berth_conf_record {
	uint64_t max_mem_per_cpu; /* MB */
	uint16_t release;
	uint16_t select; /* enum berth_select_parameter */
	bool spec_cores_first, pack_serial_at_end, topology_optional;
	bool preempt_by_partition, gang;
};

struct berth_partition_record {
	uint64_t max_mem_per_cpu; /* MB */
	uint16_t id;		  /* from 1 */
	uint16_t priority_tier;
	uint16_t select;    /* enum berth_select_parameter */
	uint16_t max_share; /* 0 for OverSubscribe=EXCLUSIVE */
	/* UINT32_MAX for no cap. */
	uint32_t max_cpus_per_node, max_cpus_per_socket;
	bool caps_memory; /* by the CPU or by the node, in place of the cluster */
	bool forces_sharing, least_loaded, never_preempted;
};

enum berth_job_flag {
	BERTH_JOB_NTASKS_SET = 1 << 0, /* by the user, or by a client that derived the count */
	BERTH_JOB_MEM_SET = 1 << 1,
	BERTH_JOB_MEM_PER_CPU = 1 << 2,
	BERTH_JOB_EXCLUSIVE = 1 << 3,
	BERTH_JOB_EXCLUSIVE_TOPO = 1 << 4,
	BERTH_JOB_OVERSUBSCRIBE = 1 << 5,
	BERTH_JOB_OVERCOMMIT = 1 << 6,
	BERTH_JOB_CONTIGUOUS = 1 << 7,
	BERTH_JOB_SPREAD = 1 << 8,
	BERTH_JOB_SPREAD_SEGMENTS = 1 << 9,
	BERTH_JOB_CONSOLIDATE_SEGMENTS = 1 << 10,
	BERTH_JOB_ENFORCE_BINDING = 1 << 11,
	BERTH_JOB_ONE_TASK_PER_SHARING = 1 << 12,
	BERTH_JOB_CORE_SPEC = 1 << 13, /* core_spec is set, even if to 0 */
	BERTH_JOB_THREAD_SPEC = 1 << 14,
	BERTH_JOB_SWITCHES = 1 << 15,
	BERTH_JOB_COUNTS_FEATURES = 1 << 16, /* as in -C 'a*2' */
	BERTH_JOB_WHOLE_NODE_TEST = 1 << 17, /* backfill pretends that it wants whole nodes */
	BERTH_JOB_TRES_PER_TASK = 1 << 18,   /* from 23.11, -c sets this too */
	BERTH_JOB_CPUS_SET = 1 << 19,
	BERTH_JOB_BATCH = 1 << 20,
	BERTH_JOB_ALWAYS_OVERCOMMITS = 1 << 21, /* from 26.11, unless its tasks have GRES */
};

static inline uint32_t bit_if(uint64_t condition, uint32_t bit)
{
	return condition ? bit : 0;
}

/* How --distribution lays a node's tasks over its sockets. */
enum berth_socket_order {
	BERTH_SOCKETS_BY_DEFAULT,
	BERTH_SOCKETS_FILLED,
	BERTH_SOCKETS_IN_TURN,
};

struct berth_job_record {
	struct berth_conf_record conf;
	struct berth_partition_record partition;
	uint32_t flags; /* enum berth_job_flag */

	/* As the controller passes them, within the partition's and the account's limits. */
	uint32_t min_nodes, req_nodes, max_nodes;
	uint32_t num_tasks;
	uint32_t min_cpus, max_cpus;
	uint32_t pn_min_cpus;
	uint64_t pn_min_memory; /* MB; 0 for all of a node's */
	uint16_t cpus_per_task;
	uint16_t ntasks_per_node, ntasks_per_socket, ntasks_per_core;
	uint16_t sockets_per_node, cores_per_socket, threads_per_core;
	uint16_t core_spec;
	uint16_t plane_size;
	uint16_t segment_size;
	uint16_t socket_order; /* enum berth_socket_order */

	/* With the site's defaults for CPUs and memory filled in. */
	uint32_t gres_count;
	struct berth_gres *gres;
};

#endif
