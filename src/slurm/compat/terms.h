/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Puts the values of slurm.h into the terms of rules/records.h, for the adapter and the command
 * alike.
 */
#ifndef BERTH_SLURM_TERMS_H
#define BERTH_SLURM_TERMS_H

#include <slurm/slurm.h>
#include <string.h>

#include "rules/partition.h"

#define SLURM_RELEASE                                            \
	BERTH_RELEASE(SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER), \
		      SLURM_VERSION_MINOR(SLURM_VERSION_NUMBER))

/* These came in 23.11.2. */
#ifndef GRES_ONE_TASK_PER_SHARING
#define ENFORCE_BINDING_GRES 0
#define ONE_TASK_PER_SHARING_GRES 0
#define GRES_ONE_TASK_PER_SHARING 0
#define GRES_MULT_TASKS_PER_SHARING 0
#endif

#if SLURM_RELEASE < BERTH_RELEASE(23, 11)
#define MULTIPLE_SHARING_GRES_PJ 0
#define LL_SHARED_GRES 0
#define SOCKET_CPU_CAP(partition) INFINITE
#else
#define SOCKET_CPU_CAP(partition) ((partition)->max_cpus_per_socket)
#endif

#if SLURM_RELEASE < BERTH_RELEASE(25, 11)
#define SPREAD_SEGMENTS 0
#define CONSOLIDATE_SEGMENTS 0
#else
#define CR_CPU SELECT_CPU
#define CR_CORE SELECT_CORE
#define CR_SOCKET SELECT_SOCKET
#define CR_MEMORY SELECT_MEMORY
#define CR_LLN SELECT_LLN
#define CR_ONE_TASK_PER_CORE SELECT_ONE_TASK_PER_CORE
#define CR_CORE_DEFAULT_DIST_BLOCK SELECT_CORE_DEFAULT_DIST_BLOCK
#define ENFORCE_BINDING_GRES SELECT_ENFORCE_BINDING_GRES
#define ONE_TASK_PER_SHARING_GRES SELECT_ONE_TASK_PER_SHARING_GRES
#define MULTIPLE_SHARING_GRES_PJ SELECT_MULTIPLE_SHARING_GRES_PJ
#define LL_SHARED_GRES SELECT_LL_SHARED_GRES
#endif

#ifndef ALLOW_OVERCOMMIT_TRES_PER_TASK
#define ALLOW_OVERCOMMIT_TRES_PER_TASK 0
#endif

/* slurm_load_job(), which takes a step's id from 26.05 and a number before. */
static inline int load_one_job(job_info_msg_t **jobs, uint32_t id, uint16_t flags)
{
#if SLURM_RELEASE >= BERTH_RELEASE(26, 5)
	slurm_step_id_t job = SLURM_STEP_ID_INITIALIZER;

	job.job_id = id;
	return slurm_load_job(jobs, job, flags);
#else
	return slurm_load_job(jobs, id, flags);
#endif
}

/* A release that lacks one never sets its bit. */
#define SAME_BIT(ours, slurms) _Static_assert(!(slurms) || (int)(ours) == (int)(slurms), #slurms)
SAME_BIT(BERTH_CR_SOCKET, CR_SOCKET);
SAME_BIT(BERTH_CR_CORE, CR_CORE);
SAME_BIT(BERTH_CR_MEMORY, CR_MEMORY);
SAME_BIT(BERTH_CR_ONE_TASK_PER_CORE, CR_ONE_TASK_PER_CORE);
SAME_BIT(BERTH_CR_LL_SHARED_GRES, LL_SHARED_GRES);
SAME_BIT(BERTH_CR_DEFAULT_DIST_BLOCK, CR_CORE_DEFAULT_DIST_BLOCK);
SAME_BIT(BERTH_CR_LLN, CR_LLN);
SAME_BIT(BERTH_CR_MULTIPLE_SHARING_GRES, MULTIPLE_SHARING_GRES_PJ);

/* Slurm has three ways to say "not set". */
static inline uint16_t given16(uint16_t value)
{
	return value >= NO_VAL16 ? 0 : value;
}

static inline uint32_t given32(uint32_t value)
{
	return value >= NO_VAL ? 0 : value;
}

static inline uint32_t job_flags_of(uint64_t bits)
{
	return bit_if(bits & JOB_NTASKS_SET, BERTH_JOB_NTASKS_SET) |
	       bit_if(bits & JOB_CPUS_SET, BERTH_JOB_CPUS_SET) |
	       bit_if(bits & JOB_MEM_SET, BERTH_JOB_MEM_SET) |
	       bit_if(bits & SPREAD_JOB, BERTH_JOB_SPREAD) |
	       bit_if(bits & SPREAD_SEGMENTS, BERTH_JOB_SPREAD_SEGMENTS) |
	       bit_if(bits & CONSOLIDATE_SEGMENTS, BERTH_JOB_CONSOLIDATE_SEGMENTS) |
	       bit_if(bits & GRES_ENFORCE_BIND, BERTH_JOB_ENFORCE_BINDING) |
	       bit_if(bits & GRES_ONE_TASK_PER_SHARING, BERTH_JOB_ONE_TASK_PER_SHARING) |
	       bit_if(bits & ALLOW_OVERCOMMIT_TRES_PER_TASK, BERTH_JOB_ALWAYS_OVERCOMMITS) |
	       bit_if(bits & BF_WHOLE_NODE_TEST, BERTH_JOB_WHOLE_NODE_TEST);
}

static inline bool has_word(const char *list, const char *word)
{
	return list && strcasestr(list, word);
}

static inline uint64_t per_cpu_or_none(uint64_t memory)
{
	return memory & MEM_PER_CPU ? memory & ~MEM_PER_CPU : 0;
}

static inline struct berth_conf_record conf_record(const slurm_conf_t *conf)
{
	return (struct berth_conf_record){
		.max_mem_per_cpu = per_cpu_or_none(conf->max_mem_per_cpu),
		.release = SLURM_RELEASE,
		.select = conf->select_type_param,
		.spec_cores_first = has_word(conf->sched_params, "spec_cores_first"),
		.pack_serial_at_end = has_word(conf->sched_params, "pack_serial_at_end"),
		.topology_optional = has_word(conf->topology_param, "TopoOptional"),
		.preempt_by_partition = has_word(conf->preempt_type, "partition"),
		.gang = conf->preempt_mode & PREEMPT_MODE_GANG,
	};
}

/* A macro, because the controller's record and libslurm's have these fields by the same names. */
#define PARTITION_RECORD(partition, number)                                       \
	((struct berth_partition_record){                                         \
		.max_mem_per_cpu = per_cpu_or_none((partition)->max_mem_per_cpu), \
		.id = (number),                                                   \
		.priority_tier = (partition)->priority_tier,                      \
		.select = (partition)->cr_type,                                   \
		.max_share = (partition)->max_share & ~SHARED_FORCE,              \
		.max_cpus_per_node = (partition)->max_cpus_per_node,              \
		.max_cpus_per_socket = SOCKET_CPU_CAP(partition),                 \
		.caps_memory = (partition)->max_mem_per_cpu,                      \
		.forces_sharing = (partition)->max_share & SHARED_FORCE,          \
		.least_loaded = (partition)->flags & PART_FLAG_LLN,               \
		.never_preempted = (partition)->preempt_mode == PREEMPT_MODE_OFF, \
	})

static inline void record_memory(struct berth_job_record *job, uint64_t memory)
{
	job->pn_min_memory = memory & ~MEM_PER_CPU;
	job->flags |= bit_if(memory & MEM_PER_CPU, BERTH_JOB_MEM_PER_CPU);
}

static inline void record_core_spec(struct berth_job_record *job, uint16_t spare)
{
	if (spare == NO_VAL16)
		return;
	job->core_spec = spare & ~CORE_SPEC_THREAD;
	job->flags |= BERTH_JOB_CORE_SPEC | bit_if(spare & CORE_SPEC_THREAD, BERTH_JOB_THREAD_SPEC);
}

static inline enum berth_socket_order socket_order_of(uint32_t distribution)
{
	uint32_t sockets = distribution & SLURM_DIST_SOCKMASK & ~SLURM_DIST_UNKNOWN;

	if (sockets == SLURM_DIST_SOCKBLOCK ||
	    (distribution & SLURM_DIST_STATE_BASE) == SLURM_DIST_PLANE)
		return BERTH_SOCKETS_FILLED;
	return sockets ? BERTH_SOCKETS_IN_TURN : BERTH_SOCKETS_BY_DEFAULT;
}

#endif
