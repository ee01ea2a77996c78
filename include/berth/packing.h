/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * packing: Berth's own preference among the nodes that can take a job.
 *
 * The policy learns which requests are usual, and prices a placement by the resources that it takes
 * away from them; doc/packing.md has the reasoning. Only berth_packing_create() allocates. Callers
 * serialise all calls.
 */
#ifndef BERTH_PACKING_H
#define BERTH_PACKING_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Devices of a node that are tracked one by one. */
#define BERTH_PACKING_DEVICES 16

/* What is free on one node. */
struct berth_free_resources {
	uint32_t node_class; /* nodes of equal capacity; dense from 0 */
	uint32_t cpus;
	uint64_t memory; /* MB */
	uint32_t gpus;	 /* wholly free GPUs */
	uint32_t partial_count;
	uint16_t partial[BERTH_PACKING_DEVICES]; /* thousandths free on each GPU that is partly
						    shared out */
};

/* What a job takes on one node. */
struct berth_footprint {
	uint32_t cpus;
	uint64_t memory; /* MB; 0 when memory is not counted */
	uint32_t gpus;
	uint32_t share;	  /* thousandths of one GPU, when gpus is 0 */
	uint64_t classes; /* bit (node_class % 64) for each class that the job may use */
};

struct berth_packing;

/* `capacity[k]` is an empty node of class k. Both arrays are copied. NULL if out of memory. */
struct berth_packing *berth_packing_create(const struct berth_free_resources *capacity,
					   const uint32_t *nodes_of_class, uint32_t classes);

/* Accepts NULL. */
void berth_packing_destroy(struct berth_packing *packing);

/* Call once for each real job, placed or not. One that fits no empty node teaches nothing. */
void berth_packing_learn(struct berth_packing *packing, const struct berth_footprint *footprint,
			 uint32_t nodes);

/* Changes whenever costs may have changed: soon at first, and then every 256 jobs. Never 0. */
uint64_t berth_packing_epoch(const struct berth_packing *packing);

/* The cost of placing `footprint` in `resources`, which it must fit; lower is better.
 * For a share, *device gets the index into resources->partial to use, or
 * resources->partial_count for a fresh GPU; `device` may be NULL.
 * Within an epoch the answer depends on the arguments alone. It may be negative, and is below
 * 2^56 in magnitude. */
int64_t berth_packing_cost(struct berth_packing *packing,
			   const struct berth_free_resources *resources,
			   const struct berth_footprint *footprint, uint32_t *device);

/* The part of that cost which is for GPUs left without CPUs or memory. It is 0 once the history
 * shows what GPUs are wanted for, and below 2^56 in magnitude. */
int64_t berth_packing_stranding(const struct berth_packing *packing,
				const struct berth_free_resources *resources,
				const struct berth_footprint *footprint);

#ifdef __cplusplus
}
#endif

#endif
