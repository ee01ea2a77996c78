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

/* Reads "16", "geometry=2x2x4,norotate" or "8,conn=mesh", or exits with a message. */
void read_block_request(const struct block_model *model, const char *text,
			struct block_request *request);

/* Words such as "waits for a wire: ...", for the caller to free. */
char *describe_hindrance(const struct block_model *model, const struct berth_block_query *query,
			 const struct berth_hindrance *hindrance);

/* berth block try: places each request in the model, and prints the outcome. */
void try_requests(struct block_model *model, const struct block_options *options);

#endif
