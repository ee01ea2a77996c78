/* SPDX-License-Identifier: GPL-2.0-or-later */
/* libslurm's header, and every way in which its releases differ for the command. */
#ifndef BERTH_SLURM_LIBSLURM_H
#define BERTH_SLURM_LIBSLURM_H

#include <errno.h>
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <slurm/slurmdb.h>

#include "slurm/compat/terms.h"

#define LIBSLURM_SINCE(year, month) (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(year, month, 0))

/* Without SelectType. */
#define IMPLIED_SELECT_TYPE (LIBSLURM_SINCE(23, 11) ? "select/cons_tres" : "select/linear")
#define STEPS_KEEP_CPUS_PER_TASK LIBSLURM_SINCE(24, 5)
/* slurmd and Slurm's commands load the select plugin too. */
#define EVERY_HOST_LOADS_SELECT (!LIBSLURM_SINCE(25, 5))
#define MIXED_NODES_SHOW_PLANS LIBSLURM_SINCE(24, 11)
#define PARTITIONS_ADMIT_SUBACCOUNTS LIBSLURM_SINCE(23, 11)
/* Backfill rounds the end of a plan up, and not down. */
#define PLANS_END_LATE LIBSLURM_SINCE(24, 11)
/* A limit is checked against the total of --gpus, even if the job's nodes need more. */
#define LIMITS_TAKE_GRES_TOTAL LIBSLURM_SINCE(24, 11)
#define BLOCK_SIZES_ARE_PUBLISHED LIBSLURM_SINCE(24, 11)
/* Backfill plans no more of an array's tasks than may run at a time. */
#define PLANS_HEED_THROTTLE LIBSLURM_SINCE(23, 11)
/* From 25.11.6, a job with [a|b] preempts only for the last kind that it is offered. */
#define ONLY_LAST_CHOICE_PREEMPTS LIBSLURM_SINCE(25, 11)
#define HAVE_TOPOLOGY_YAML LIBSLURM_SINCE(25, 5)

#if LIBSLURM_SINCE(23, 11)
typedef hostlist_t *host_list;
#define GRES_PREFIX "gres/"
#define TOPOLOGY_NEEDS_PLUGIN true
#define PREEMPT_PARAMETERS(conf) ((conf)->preempt_params)
#else
typedef hostlist_t host_list;
#define GRES_PREFIX "gres:"
#define TOPOLOGY_NEEDS_PLUGIN false
#define PREEMPT_PARAMETERS(conf) NULL
#define ESLURM_LICENSES_UNAVAILABLE ESLURM_NODES_BUSY
#endif

#if LIBSLURM_SINCE(24, 5)
#define SPARE_CORES_ALLOWED CONF_FLAG_ASRU
#define RESTRICTED_CORES(node) ((node)->gpu_spec)
#define CORES_PER_GPU(node) ((node)->res_cores_per_gpu)
#define IN_EXCLUSIVE_BLOCK(node) ((node)->node_state & NODE_STATE_BLOCKED)
#define reason_name slurm_job_state_reason_string
/* libslurm exports this, but slurm.h leaves it out. */
const char *slurm_job_state_reason_string(enum job_state_reason reason);
#else
#define SPARE_CORES_ALLOWED CTL_CONF_ASRU
#define RESTRICTED_CORES(node) NULL
#define CORES_PER_GPU(node) 0
#define IN_EXCLUSIVE_BLOCK(node) false
#define reason_name slurm_job_reason_string
char *slurm_job_reason_string(enum job_state_reason reason);
#endif

#if LIBSLURM_SINCE(24, 5)
#define RUN_SECONDS(used) ((used)->tres_run_secs)
#define SET_SEGMENT_SIZE(job, size) ((job)->segment_size = (size))
#define ASKED_SEGMENT_SIZE(job) ((job)->segment_size)
#else
#define RUN_SECONDS(used) ((used)->tres_run_mins)
#define SET_SEGMENT_SIZE(job, size) ((void)(size))
#define ASKED_SEGMENT_SIZE(job) 0
#endif

/* A job's priority in each of its partitions, and their names. */
#if LIBSLURM_SINCE(24, 11)
#define PRIORITIES(job) ((job)->priority_array)
#define PRIORITY_NAMES(job) ((job)->priority_array_names)
#elif LIBSLURM_SINCE(24, 5)
#define PRIORITIES(job) ((job)->priority_array)
#define PRIORITY_NAMES(job) ((job)->priority_array_parts)
#else
#define PRIORITIES(job) (&(job)->priority)
#define PRIORITY_NAMES(job) NULL
#endif

#if LIBSLURM_SINCE(25, 5)
#define SEGMENT_SIZE(job) ((job)->segment_size)
#define load_topology(response) slurm_load_topo(response, NULL)
#define print_topology(out, response) slurm_print_topo_info_msg(out, response, NULL, NULL, 1)
#else
#define SEGMENT_SIZE(job) 0
#define load_topology(response) slurm_load_topo(response)
#if LIBSLURM_SINCE(23, 11)
#define print_topology(out, response) slurm_print_topo_info_msg(out, response, NULL, 1)
#else
/* With no switches, it would print an error. */
#define print_topology(out, response) \
	((response)->record_count ? slurm_print_topo_info_msg(out, response, 1) : (void)0)
#endif
#endif

#if LIBSLURM_SINCE(26, 5)
#define QUEUE_IS_FULL ESLURM_MAX_JOB_COUNT
#else
#define QUEUE_IS_FULL EAGAIN
#endif

/* A release that lacks one of these flags never sets it. */
#ifndef PREEMPT_MODE_PRIORITY
#define PREEMPT_MODE_PRIORITY 0
#endif
#ifndef PREEMPT_MODE_WITHIN
#define PREEMPT_MODE_WITHIN 0
#endif

/* Bits of AccountingStorageEnforce. They are part of the protocol, but slurm.h leaves them out. */
#define ENFORCES_LIMITS (1 << 1)
#define ENFORCES_SAFELY (1 << 4)

/* libslurm exports these, but slurm.h leaves them out. */
int slurm_bit_test(bitstr_t *bits, int64_t bit);
int32_t slurm_bit_set_count(bitstr_t *bits);
int64_t slurm_bit_size(bitstr_t *bits);

#if LIBSLURM_SINCE(25, 11)
#define JOB_ID(job) ((job)->step_id.job_id)
#else
#define JOB_ID(job) ((job)->job_id)
#endif

#if LIBSLURM_SINCE(25, 11)
#define PACKS_NODES(conf) ((conf)->select_type_param & SELECT_PACK_NODES)
#else
#define PACKS_NODES(conf) ((conf)->select_type_param & CR_PACK_NODES)
#endif

static inline int load_job(uint32_t job, job_info_msg_t **jobs)
{
#if LIBSLURM_SINCE(26, 5)
	slurm_step_id_t id = SLURM_STEP_ID_INITIALIZER;

	id.job_id = job;
	return slurm_load_job(jobs, id, SHOW_ALL | SHOW_LOCAL);
#else
	return slurm_load_job(jobs, job, SHOW_ALL | SHOW_LOCAL);
#endif
}

static inline int load_steps(uint32_t job, job_step_info_response_msg_t **steps)
{
#if LIBSLURM_SINCE(25, 11)
	slurm_step_id_t all = SLURM_STEP_ID_INITIALIZER;

	all.job_id = job;
	return slurm_get_job_steps(&all, steps, SHOW_ALL);
#else
	return slurm_get_job_steps(0, job, NO_VAL, steps, SHOW_ALL);
#endif
}

static inline void node_allocation(const node_info_t *node, uint16_t *cpus, uint64_t *memory)
{
#if LIBSLURM_SINCE(25, 5)
	*cpus = node->alloc_cpus;
	*memory = node->alloc_memory;
#else
	slurm_get_select_nodeinfo(node->select_nodeinfo, SELECT_NODEDATA_SUBCNT,
				  NODE_STATE_ALLOCATED, cpus);
	slurm_get_select_nodeinfo(node->select_nodeinfo, SELECT_NODEDATA_MEM_ALLOC,
				  NODE_STATE_ALLOCATED, memory);
#endif
}

#endif
