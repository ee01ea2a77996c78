/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fields of Slurm's records that some releases lack. Those give the value for "not set". */
#ifndef BERTH_SLURM_FIELDS_H
#define BERTH_SLURM_FIELDS_H

#include "slurm/compat/release.h"

#if HAVE_SHARES_BY_DEVICE
/* The address of gres_per_bit_STAGE in a gres_job_state_t, or NULL if there is no such field. */
#define SHARES_BY_DEVICE(state, stage) (&(state)->gres_per_bit_##stage)
#else
#define SHARES_BY_DEVICE(state, stage) ((void)(state), (uint64_t ***)NULL)
#endif

#if HAVE_RESTRICTED_CORES
#define NODE_CORES_PER_GPU(node) ((node)->res_cores_per_gpu)
#define NODE_UNRESTRICTED_CORES(node) ((node)->gpu_spec_bitmap)
#else
#define NODE_CORES_PER_GPU(node) 0
#define NODE_UNRESTRICTED_CORES(node) NULL
#endif

#if HAVE_NAMED_TOPOLOGIES
#define NODE_TOPOLOGY(node) ((node)->topology_str)
#define PARTITION_TOPOLOGY_ID(partition) ((partition)->topology_idx)
#define PARTITION_TOPOLOGY_NAME(partition) ((partition)->topology_name)
#else
#define NODE_TOPOLOGY(node) ((void)(node), (char *)NULL)
#define PARTITION_TOPOLOGY_ID(partition) ((void)(partition), 0)
#define PARTITION_TOPOLOGY_NAME(partition) ((void)(partition), (char *)NULL)
#endif

#if HAVE_TOPOLOGY_HISTORY
#define NODE_WAS_MOVED(node) ((node)->topology_orig_str != NULL)
#else
#define NODE_WAS_MOVED(node) false
#endif

#if HAVE_TOPOLOGY_INTERFACE
#define JOB_SEGMENT_SIZE(job) ((job)->details->segment_size)
#else
#define JOB_SEGMENT_SIZE(job) 0
#endif

#if HAVE_ARBITRARY_COUNTS
#define JOB_TASKS_BY_NODE(job) ((job)->details->arbitrary_tpn)
#else
#define JOB_TASKS_BY_NODE(job) NULL
#endif

#if HAVE_SIZE_LISTS
#define JOB_SIZES(job) ((job)->details->job_size_bitmap)
#else
#define JOB_SIZES(job) NULL
#endif

#if HAVE_PLANNED_NODE_COPY
/* The address of the field, or NULL if there is none. */
#define JOB_PLANNED_NODES(job) (&(job)->node_bitmap_preempt)
#else
#define JOB_PLANNED_NODES(job) NULL
#endif

#if HAVE_FEATURE_NOTICE
#define JOB_HAS_MORE_ALTERNATIVES(job) ((job)->bit_flags & NEED_MORE_FEATURES)
#else
#define JOB_HAS_MORE_ALTERNATIVES(job) false
#endif

#if HAVE_NODE_PROTOCOLS
#define NOTE_NODE_PROTOCOL(job, node) \
	((job)->start_protocol_ver = MIN((job)->start_protocol_ver, (node)->protocol_version))
#else
#define NOTE_NODE_PROTOCOL(job, node) ((void)(job), (void)(node))
#endif

#if HAVE_SUSPEND_EXEMPTION
#define JOB_IS_EXEMPT_FROM_SUSPENSION(job) acct_policy_is_job_preempt_exempt(job)
#else
#define JOB_IS_EXEMPT_FROM_SUSPENSION(job) false
#endif

#if HAVE_RESERVATION_JOBS
#define RESERVATION_CORE_COUNTS(asked) ((void)(asked), (uint32_t *)NULL)
#define RESERVATION_WANTS_FIRST_CORES(asked) false
#else
#define RESERVATION_CORE_COUNTS(asked) ((asked)->core_cnt)
#define RESERVATION_WANTS_FIRST_CORES(asked) ((asked)->flags & RESERVE_FLAG_FIRST_CORES)
#endif

#endif
