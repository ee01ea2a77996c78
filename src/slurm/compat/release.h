/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm's headers, and a name for every way in which its releases differ. Outside this folder no
 * version is tested, and #if only decides which entry points a plugin has. configure defines the
 * names for what differs within a release: see m4/berth_slurm.m4.
 */
#ifndef BERTH_SLURM_RELEASE_H
#define BERTH_SLURM_RELEASE_H

// clang-format off
#include "config.h"
#include "src/common/slurm_xlator.h"
#include "src/slurmctld/slurmctld.h"
// clang-format on

#include "src/common/assoc_mgr.h"
#include "src/common/job_resources.h"
#include "src/common/xstring.h"
#include "src/slurmctld/acct_policy.h"
#include "src/slurmctld/licenses.h"
#include "src/slurmctld/reservation.h"

#include "slurm/compat/terms.h"

#ifdef SLURM_BIGENDIAN
#error "Berth reads Slurm's bitmaps by the word, and Slurm orders their bits differently here"
#endif

#define SLURM_SINCE(year, month) (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(year, month, 0))

/* The plugin is shown licences, and reservations' GRES. */
#define HAVE_LICENCE_TESTS SLURM_SINCE(23, 11)
#define HAVE_RESERVED_GRES SLURM_SINCE(23, 11)
/* Reservations are made by asking about a job without an id, not by select_p_resv_test(). */
#define HAVE_RESERVATION_JOBS SLURM_SINCE(23, 11)
/* A job's shards may lie on several devices of a node. */
#define HAVE_SHARES_BY_DEVICE SLURM_SINCE(23, 11)
#define HAVE_SIZE_LISTS SLURM_SINCE(23, 11)
#define HAVE_ARBITRARY_COUNTS SLURM_SINCE(23, 11)
#define HAVE_BLOCKS SLURM_SINCE(23, 11)
/* Entry points that only give notice of a signal or a registration, or print job data. */
#define HAVE_NOTICES (!SLURM_SINCE(23, 11))
/* Topology plugins keep their tables to themselves, evaluate nodes, and know of segments. */
#define HAVE_TOPOLOGY_INTERFACE SLURM_SINCE(24, 5)
#define HAVE_RESTRICTED_CORES SLURM_SINCE(24, 5)
/* The block plugin reports the sizes of its blocks. */
#define HAVE_BLOCK_SIZES SLURM_SINCE(24, 11)
#define HAVE_TIME_WINDOW SLURM_SINCE(24, 11)
/* Slurm's commands load the plugin to decode its data in jobs and nodes, and it has steps. */
#define HAVE_PLUGIN_DATA (!SLURM_SINCE(25, 5))
/* Plugins may share an id, and CR_Core and its like then need stock's. Before, ids must differ. */
#define HAVE_SHARED_PLUGIN_IDS SLURM_SINCE(25, 5)
/* There may be several topologies, and each partition names one. */
#define HAVE_NAMED_TOPOLOGIES SLURM_SINCE(25, 5)
/* Start times may be reckoned from running jobs' --time-min. */
#define HAVE_SOFT_LIMITS SLURM_SINCE(25, 5)
/* A job may take a licence for each node, from hierarchical resources. */
#define HAVE_LICENCES_BY_NODE SLURM_SINCE(25, 11)
/* A node that is moved remembers where the topology file put it. */
#define HAVE_TOPOLOGY_HISTORY SLURM_SINCE(25, 11)
/* A job on blocks may carry a list of its segments. */
#define HAVE_SEGMENT_RECORDS SLURM_SINCE(25, 11)
/* The plugin notes the oldest protocol that a job's nodes speak. */
#define HAVE_NODE_PROTOCOLS SLURM_SINCE(25, 11)
/* Tasks are laid out in the order that the topology gives a job's nodes. */
#define HAVE_NODE_RANKS SLURM_SINCE(26, 5)
/* Rings and toruses, whose plugins may refuse a choice of nodes. An older torus only advises. */
#define HAVE_BINDING_TOPOLOGIES SLURM_SINCE(26, 5)
/* Each topology says whether it applies to a job of one node. */
#define HAVE_ONE_NODE_WAIVER SLURM_SINCE(26, 5)
/* There are codes for why a topology keeps a job waiting. */
#define HAVE_TOPOLOGY_REASONS SLURM_SINCE(26, 5)
#define HAVE_MEMORY_REDUCTION SLURM_SINCE(26, 5)
/* PreemptExemptTime protects from suspension too. */
#define HAVE_SUSPEND_EXEMPTION SLURM_SINCE(26, 5)

/* Rules of stock's that Berth does not follow; see "Where a bill can change" in differences.md. */
#define STOCK_DEALS_BY_OLD_RULES (!SLURM_SINCE(24, 11))
#define STOCK_SPLITS_BOUND_CORES (!SLURM_SINCE(23, 11))
#define STOCK_OVERFILLS_GPU_NODES (SLURM_SINCE(24, 11) && !SLURM_SINCE(25, 5))
#define STOCK_LOSES_SHED_CORES SLURM_SINCE(24, 5)
#define STOCK_UNDERCOUNTS_RANGES (SLURM_SINCE(24, 11) && !SLURM_SINCE(25, 11))

/* From 25.11.6 the controller says when it has more alternatives of [a|b] to try. */
#ifdef NEED_MORE_FEATURES
#define HAVE_FEATURE_NOTICE 1
#else
#define HAVE_FEATURE_NOTICE 0
#endif

#if SLURM_SINCE(25, 11)
#define free_topology_report topology_g_topoinfo_free
#define AVAILABLE_SCORE avail_res_prod
#else
#define free_topology_report topology_g_topology_free
#define AVAILABLE_SCORE avail_res_cnt
#endif

#if SLURM_SINCE(25, 5)
#define topology_get(type, name, data) topology_g_get(type, name, data)
#define widen_to_units(nodes, id) topology_g_whole_topo(nodes, id)
#define has_exclusive_units(id) topology_g_whole_topo_enabled(id)
#elif HAVE_TOPOLOGY_INTERFACE
#define topology_get(type, name, data) ((void)(name), topology_g_get(type, data))
#define widen_to_units(nodes, id) topology_g_whole_topo(nodes)
#define has_exclusive_units(id) true
#else
#define widen_to_units(nodes, id) ((void)(nodes))
#define has_exclusive_units(id) false
#endif

#if SLURM_SINCE(23, 11)
#include "src/common/job_features.h"
#include "src/interfaces/gres.h"
#include "src/interfaces/node_features.h"
#include "src/interfaces/preempt.h"
#include "src/interfaces/select.h"
#include "src/interfaces/topology.h"

#define PREEMPT_PARAMETERS slurm_conf.preempt_params
#define NO_LICENCES_ERROR ESLURM_LICENSES_UNAVAILABLE
#if HAVE_PLUGIN_DATA
#pragma weak cluster_license_list
#endif
#else
#include "src/common/gres.h"
#include "src/common/node_features.h"
#include "src/common/select.h"
#include "src/common/slurm_topology.h"
#include "src/slurmctld/preempt.h"

typedef struct xlist list_t;

#define PREEMPT_PARAMETERS NULL
#define NO_LICENCES_ERROR ESLURM_NODES_BUSY
#endif

#if SLURM_SINCE(24, 5)
#include "src/stepmgr/gres_stepmgr.h"
#include "src/stepmgr/srun_comm.h"

#define GRES_CALL(name) gres_stepmgr_##name
#define POWERED_DOWN_NODES power_down_node_bitmap
#define SPEC_RESOURCES_ALLOWED CONF_FLAG_ASRU
#pragma weak power_down_node_bitmap

static inline bool is_whole_node(uint8_t whole_node)
{
	return whole_node & WHOLE_NODE_REQUIRED;
}

static inline void require_whole_node(job_record_t *job)
{
	job->details->whole_node |= WHOLE_NODE_REQUIRED;
}

static inline bool wants_whole_blocks(const job_record_t *job)
{
	return job->details && IS_JOB_WHOLE_TOPO(job);
}
#else
#include "src/slurmctld/gres_ctld.h"
#include "src/slurmctld/srun_comm.h"

#define GRES_CALL(name) gres_ctld_##name
#define POWERED_DOWN_NODES power_node_bitmap
#define SPEC_RESOURCES_ALLOWED CTL_CONF_ASRU
#pragma weak power_node_bitmap

static inline bool is_whole_node(uint8_t whole_node)
{
	return whole_node == WHOLE_NODE_REQUIRED;
}

static inline void require_whole_node(job_record_t *job)
{
	job->details->whole_node = WHOLE_NODE_REQUIRED;
}

static inline bool wants_whole_blocks(const job_record_t *job)
{
	(void)job;
	return false;
}
#endif

#if SLURM_SINCE(24, 11)
#define NO_ROUTE_ERROR ESLURM_REQUESTED_TOPO_CONFIG_UNAVAILABLE
#else
#define NO_ROUTE_ERROR ESLURM_NODES_BUSY
#endif

static inline bool gave_cpus_per_task(const job_record_t *job)
{
#if SLURM_SINCE(23, 11)
	return job->details->orig_cpus_per_task != NO_VAL16;
#else
	return job->bit_flags & JOB_CPUS_SET;
#endif
}

static inline void describe_job_gres(job_record_t *job)
{
#if !HAVE_NAMELESS_GRES_DETAILS
	GRES_CALL(job_build_details)
	(job->gres_list_alloc, job->nodes, &job->gres_detail_cnt, &job->gres_detail_str,
	 &job->gres_used);
#else
	gres_ctld_job_build_details(job->gres_list_alloc, &job->gres_detail_cnt,
				    &job->gres_detail_str, &job->gres_used);
#endif
}

/* Unknown names are passed over. */
static inline bitstr_t *nodes_called(char *names)
{
	bitstr_t *nodes = NULL;

#if SLURM_SINCE(24, 11)
	hostlist_t *unknown = NULL;

	node_name2bitmap(names, true, &nodes, &unknown);
	FREE_NULL_HOSTLIST(unknown);
#else
	node_name2bitmap(names, true, &nodes);
#endif
	return nodes;
}

/* Slurm's commands, and other programs that use libslurm, load the plugin too, and lack these. */
#pragma weak accounting_enforce
#pragma weak backup_inx
#pragma weak booting_node_bitmap
#pragma weak cg_node_bitmap
#pragma weak config_list
#pragma weak idle_node_bitmap
#pragma weak job_list
#pragma weak last_job_update
#pragma weak last_node_update
#pragma weak node_record_count
#pragma weak node_record_table_ptr
#pragma weak slurmctld_config
#pragma weak slurmctld_tres_cnt

/* A Slurm bitmap is a magic number, its size, and then its words. Bits past the size may be set. */
static inline uint64_t *words_of(bitstr_t *bitmap)
{
	return (uint64_t *)bitmap + 2;
}

static inline size_t size_of_bitmap(const bitstr_t *bitmap)
{
	return (size_t)bitmap[1];
}

#endif
