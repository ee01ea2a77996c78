/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Ways in which stock's answer can be seen to break the request. */
#ifndef BERTH_SLURM_SHADOW_BREACHES_H
#define BERTH_SLURM_SHADOW_BREACHES_H

#include "slurm/shadow/difference.h"

/* These need only stock's nodes. */

/* A contiguous job has a gap, or lacks a node that it named. */
bool breaks_contiguity(const struct difference *difference);
/* It has more nodes than -N allows. */
bool has_too_many_nodes(const struct difference *difference);
/* It has more nodes than the GRES that it asks for in all. */
bool has_more_nodes_than_gres(const struct difference *difference);
/* Even when empty, its nodes lack the memory for the whole cores that its tasks need. */
bool can_never_have_memory(const struct difference *difference);
/* It asks for more shards or MPS than one device of a node has. */
bool can_never_have_shares(const struct difference *difference);
/* It has a core that is reserved for others; or, until it starts, lacks sockets without any. */
bool needs_denied_cores(const struct difference *difference);

/* All the threads of the cores that stock gives the job; 0 unless it starts it. */
uint64_t cpus_of_cores(const struct difference *difference);

/* These are false unless stock starts the job. */

/* A node has fewer CPUs than --mincpus. */
bool lacks_mincpus(const struct difference *difference);
/* Its nodes hold fewer whole tasks than it has. */
bool lacks_cpus_for_tasks(const struct difference *difference);
/* Its cores are too few for --ntasks-per-core. */
bool lacks_cores_for_tasks(const struct difference *difference);
/* It is charged for whole sockets, and has only some of their CPUs. */
bool has_part_of_a_socket(const struct difference *difference);
/* Its whole bill above Berth's is for sockets that its tasks do not need, on unnamed nodes. */
bool has_spare_sockets(const struct difference *difference);
/* It has more CPUs on a node than its cores there hold. */
bool has_cpus_without_cores(const struct difference *difference);
/* It has a node, but no CPU there. */
bool has_node_without_cpus(const struct difference *difference);
/* It is charged more memory than a node has. */
bool exceeds_node_memory(const struct difference *difference);
/* It has fewer GRES than it asks for in all. */
bool lacks_gres(const struct difference *difference);
/* It has a node, but none of its GRES there. */
bool has_node_without_gres(const struct difference *difference);
/* It has fewer GRES than it asks for on the sockets of --sockets-per-node. */
bool lacks_gres_for_sockets(const struct difference *difference);
/* It has a GPU of which others have shares, or shares that are not free. */
bool has_shares_in_use(const struct difference *difference);
/* It does not share cores, yet has one of a running job. */
bool has_cores_in_use(const struct difference *difference);
/* Likewise, of a job that has been resumed. */
bool has_resumed_cores(const struct difference *difference);
/* It has cores of a job that gang scheduling will now kill or requeue. */
bool has_cores_of_victims(const struct difference *difference);
/* With it, its partition's jobs have more of a socket than MaxCPUsPerSocket. */
bool exceeds_socket_cap(const struct difference *difference);
/* One of its devices has none of its cores beside it. */
bool has_device_without_core(const struct difference *difference);
/* One of its cores has none of its devices beside it. */
bool has_core_without_device(const struct difference *difference);

#endif
