/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds a box of a job's block that none of its steps has. Failures exit with a message. */
#ifndef BERTH_CLI_BLOCK_STEP_BOX_H
#define BERTH_CLI_BLOCK_STEP_BOX_H

#include "cli/block/model.h"
#include "torus/alloc/comment.h"
#include "torus/alloc/inside.h"

struct box_search {
	const struct block_model *model;
	const struct block_job *job;
	struct berth_block_spec spec;
	uint32_t nodes, cnodes; /* the size is one or the other */
	struct berth_inside inside;
};

struct step_box {
	uint32_t node_count;
	uint32_t *nodes;		  /* in order, from its corner; the caller frees them */
	struct berth_cnode_box cnodes;	  /* in each of those, if they are midplanes */
	struct berth_point corner, sides; /* from the block's start; on midplanes, in cnodes */
};

/* Prepares a search whose first four fields are set. */
void box_search_begin(struct box_search *search);

/* Frees what that took. */
void box_search_end(struct box_search *search);

/* The job's steps, for slurm_free_job_step_info_response_msg(). */
job_step_info_response_msg_t *steps_of(uint32_t job);

enum box_outcome {
	BOX_FOUND,
	BOX_TAKEN,
	BOX_NEVER, /* not even with no step running */
};

/* Asks slurmctld for the job's steps and failed cnodes, and finds a free box. */
enum box_outcome find_free_box(struct box_search *search, struct step_box *box);

#endif
