/* SPDX-License-Identifier: GPL-2.0-or-later */
/* libslurm's header, and every way in which its releases differ for the command. */
#ifndef BERTH_SLURM_LIBSLURM_H
#define BERTH_SLURM_LIBSLURM_H

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>

#include "slurm/compat/terms.h"

#define LIBSLURM_SINCE(year, month) (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(year, month, 0))

/* Without SelectType. */
#define IMPLIED_SELECT_TYPE (LIBSLURM_SINCE(23, 11) ? "select/cons_tres" : "select/linear")
/* slurmd and Slurm's commands load the select plugin too. */
#define EVERY_HOST_LOADS_SELECT (!LIBSLURM_SINCE(25, 5))
#define HAVE_TOPOLOGY_YAML LIBSLURM_SINCE(25, 5)

#if LIBSLURM_SINCE(23, 11)
typedef hostlist_t *host_list;
#define GRES_PREFIX "gres/"
#define STEPS_KEEP_CPUS_PER_TASK true
#define TOPOLOGY_NEEDS_PLUGIN true
#define SPARE_CORES_ALLOWED CONF_FLAG_ASRU
#define RESTRICTED_CORES(node) ((node)->gpu_spec)
#define CORES_PER_GPU(node) ((node)->res_cores_per_gpu)
#define IN_EXCLUSIVE_BLOCK(node) ((node)->node_state & NODE_STATE_BLOCKED)
#define reason_name slurm_job_state_reason_string
/* libslurm exports this, but slurm.h leaves it out. */
const char *slurm_job_state_reason_string(enum job_state_reason reason);
#else
typedef hostlist_t host_list;
#define GRES_PREFIX "gres:"
#define STEPS_KEEP_CPUS_PER_TASK false
#define TOPOLOGY_NEEDS_PLUGIN false
#define SPARE_CORES_ALLOWED CTL_CONF_ASRU
#define RESTRICTED_CORES(node) NULL
#define CORES_PER_GPU(node) 0
#define IN_EXCLUSIVE_BLOCK(node) false
#define reason_name slurm_job_reason_string
char *slurm_job_reason_string(enum job_state_reason reason);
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
