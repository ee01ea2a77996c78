/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Requests for blocks, and what stands in their way. */
#ifndef BERTH_CLI_BLOCK_REQUEST_H
#define BERTH_CLI_BLOCK_REQUEST_H

#include <berth/torus_explain.h>

#include "cli/block/model.h"
#include "cli/block/options.h"

struct block_request {
	struct berth_block_spec spec;
	struct berth_block_query query;
};

/* Reads the words of a request, and returns the number that leads them, or 0. */
uint32_t read_request_words(const struct block_model *model, const char *text,
			    struct berth_block_spec *spec);

/* Reads "16", "geometry=2x2x4,norotate" or "8,conn=mesh", or exits with a message. */
void read_block_request(const struct block_model *model, const char *text,
			struct block_request *request);

/*
 * Fills in *found for a job of so many minutes, which could ever have the nodes `allowed`. Returns
 * words such as "waits for a wire: ...", for the caller to free.
 */
char *explain_job(const struct block_model *model, const struct berth_block_query *query,
		  const uint64_t *allowed, uint32_t minutes, struct berth_hindrance *found);

/* Likewise for one with the time and reservation of the options, which keeps out of any other. */
char *explain_new_job(const struct block_model *model, const struct block_options *options,
		      const struct berth_block_query *query, struct berth_hindrance *found);

/* berth block try: places each request in the model, and prints the outcome. */
void try_requests(struct block_model *model, const struct block_options *options);

#endif
