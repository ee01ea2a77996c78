/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The nodes that reservations leave to a new job. Failures exit with a message. */
#ifndef BERTH_CLI_BLOCK_RESERVED_H
#define BERTH_CLI_BLOCK_RESERVED_H

#include "cli/block/model.h"
#include "cli/block/options.h"

struct reserved_nodes {
	uint32_t minutes;  /* for which the job needs them */
	uint64_t *allowed; /* that it could ever have */
	uint64_t *usable;  /* that it could have now, if they were free */
};

/* For a job with the options' time and reservation, which could otherwise have `usable`. */
struct reserved_nodes reserved_nodes_for(const struct block_model *model,
					 const struct block_options *options,
					 const uint64_t *usable);

/* Frees the sets. */
void reserved_nodes_free(struct reserved_nodes *reserved);

/* The name of a reservation that keeps that job from the block, or NULL. */
char *reservation_on(const struct block_model *model, const struct reserved_nodes *reserved,
		     const struct berth_block *block);

#endif
