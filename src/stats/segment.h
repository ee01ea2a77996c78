/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The shared memory in which a plugin keeps its figures.
 *
 * It is a System V segment without a key, marked for removal as soon as it is made. Unlike a
 * file in /dev/shm, it then cannot be cut short under slurmctld, has no name that another user
 * could take first, and goes when slurmctld does, however that ends.
 */
#ifndef BERTH_STATS_SEGMENT_H
#define BERTH_STATS_SEGMENT_H

#include <stdbool.h>
#include <sys/types.h>

#include "stats/counts.h"
#include "stats/ring.h"

#define STATS_MAGIC UINT64_C(0x5354534854524542)
/* Raise this with any change to struct stats_segment, or to what is in it. */
#define STATS_LAYOUT 2

/* Tells the controllers of one host apart. */
struct stats_controller {
	uint32_t port;
	char cluster[64];
};

/* The same in every layout. */
struct stats_header {
	uint64_t magic; /* is written last */
	uint32_t layout;
	struct stats_controller controller;
};

struct stats_segment {
	struct stats_header header;
	uint32_t plugin; /* enum stats_plugin */
	uint32_t is_off; /* Berth's half of the shadow plugin */
	int64_t since;
	uint64_t backup; /* its place among the SlurmctldHost lines; 0 for the primary */
	char version[32];
	char why_off[256];
	struct stats_counts counts;
	struct stats_ring ring;
};

/* Cuts a long name short, and ignores its letter case, as Slurm does. */
struct stats_controller stats_controller_of(const char *cluster, uint32_t port);

/* A zeroed segment that only this user and root can read; or NULL, with errno set. */
struct stats_segment *stats_segment_create(void);

/* Lets readers find it, as this controller's. */
void stats_segment_publish(struct stats_segment *segment,
			   const struct stats_controller *controller);

/* Hides it from readers, and gives it up. */
void stats_segment_destroy(struct stats_segment *segment);

#endif
