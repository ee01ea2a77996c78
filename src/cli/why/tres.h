/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job counts for, in the TRES that the cluster tracks. */
#ifndef BERTH_CLI_WHY_TRES_H
#define BERTH_CLI_WHY_TRES_H

#include "cli/why/room.h"

/* One amount for each TRES, which the caller frees. With no room, the least that it could get. */
uint64_t *tres_of(const struct job_trial *trial, const struct room *room);

/* Likewise, as Slurm checks it against the limits before it starts. */
uint64_t *tres_checked(const struct job_trial *trial, const struct room *room);

/* Likewise, as Slurm counts a request at its submission: on as few nodes as it names. */
uint64_t *tres_asked(const struct job_trial *trial);

/* What a node has of a GRES that is not shared, or with a share, what of it that has. */
uint64_t gres_on(const struct berth_node *node, const struct berth_gres *kind,
		 const struct berth_share *share);

/* The number for a TRES in a list such as "cpu=8,mem=2G"; for memory, in MB. 0 if it has none. */
double tres_amount(const char *list, const char *name);

/* Likewise for a list of weights, in which "mem=2G" means 2 for each gigabyte. */
double tres_weight(const char *list, const char *name);

/* How many of a licence a list such as "matlab:2,abaqus" asks for. The list may be NULL. */
uint64_t licences_in(const char *list, const char *name);

#endif
