/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's topology plugins, in terms that are the same on every release. */
#ifndef BERTH_SLURM_TOPOLOGY_H
#define BERTH_SLURM_TOPOLOGY_H

#include "slurm/compat/release.h"

enum topology_form {
	TOPOLOGY_OF_NO_UNITS,
	TOPOLOGY_OF_SWITCHES,
	TOPOLOGY_OF_BLOCKS
};

/* A switch or a block. */
struct topology_unit {
	bitstr_t *nodes; /* NULL for none, and for a block of blocks */
	uint32_t level;	 /* of a switch */
	uint32_t size;	 /* of a block */
	bool aggregated; /* it is a block of blocks; those come last */
};

struct topology_layout {
	enum topology_form form;
	bool foreign; /* it has no units, yet its plugin chooses among nodes */
	bool binding; /* and may refuse a job */
	uint32_t count;
	struct topology_unit *units;
};

/* Why a topology keeps a job waiting. */
enum topology_reason {
	REASON_NO_BLOCK_FITS,
	REASON_NO_SEGMENT_FITS,
	REASON_NODES_TOO_SCATTERED
};

/* Reads the topology of that name, or for NULL the default. */
struct topology_layout read_topology_layout(char *name);
/* Frees its units. */
void free_topology_layout(struct topology_layout *layout);
/* Whether any topology of the cluster supports --exclusive=topo. */
bool any_topology_has_exclusive_units(void);
/* Whether the topology with this id leaves jobs of one node alone. */
bool topology_waives_one_node(uint16_t id);
/* sinfo shows the idle nodes of a job's whole blocks as blocked. NULL clears every mark. */
void network_mark_blocked(job_record_t *job);
/*
 * Notes in the job's resources the order in which its topology would lay tasks out. Only those of
 * its nodes in `firsts` are asked about, which must have its first; the rest rank as the one
 * before.
 */
void record_node_ranks(job_record_t *job, bitstr_t *firsts);

#if HAVE_TOPOLOGY_REASONS
/* Whether a topology plugin's answer is fit to be shown as a job's reason. */
#define IS_TOPOLOGY_REASON(code) IS_TOPO_ERROR(code)
#else
#define IS_TOPOLOGY_REASON(code) ((void)(code), false)
#endif

/* Slurm's code for it; ESLURM_NODES_BUSY on a release that has none. */
int topology_reason_code(enum topology_reason reason);

#endif
