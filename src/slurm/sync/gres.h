/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Converts between a node's slots and the entries of Slurm's GRES lists. */
#ifndef BERTH_SLURM_GRES_H
#define BERTH_SLURM_GRES_H

#include "slurm/compat/release.h"

#include <berth/cluster.h>

/* GRES names on one node, or entries in one job's list. */
#define MAX_GRES_ENTRIES 128

/* The entries of a GRES list, for plain loops. */
struct gres_entries {
	uint32_t count;
	gres_state_t *at[MAX_GRES_ENTRIES];
};

/* Fills `entries` with those of a list, which may be NULL. */
void list_gres(list_t *list, struct gres_entries *entries);
/* Whether a slot is of the name and type that an entry of a job's list asks for. */
bool slot_matches(const struct berth_slot *slot, const gres_state_t *entry);
/* A node's record of the GRES with that plugin id, or NULL. */
gres_node_state_t *node_gres(const node_record_t *node, uint32_t name);
/* How many an entry holds on the job's node at `offset`; 0 if they are not consumed. */
uint64_t held_count(const gres_job_state_t *state, uint32_t offset);
/* Writes the counts and devices of an allocation into the job's gres_list_req. */
void select_gres(job_record_t *job, const struct berth_allocation *allocation);
/* Frees what select_gres() has written in one entry. */
void forget_selection(gres_job_state_t *state);
/* Whether Slurm's own accounting has all the GRES of an allocation free. */
bool gres_is_free(const struct berth_allocation *allocation);
/* Adds to slots[] what one entry holds at `offset` of its arrays, on the given node. */
void add_held_gres(const gres_state_t *entry, uint32_t offset, const struct berth_node *node,
		   uint64_t *slots);
/* Likewise for all the entries of reservations, which go by the node's index. */
void add_reserved_gres(const struct gres_entries *entries, uint32_t index,
		       const struct berth_node *node, uint64_t *slots);

#endif
