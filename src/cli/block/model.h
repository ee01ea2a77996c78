/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The toruses and the jobs on them, as the command sees them. Failures exit with a message. */
#ifndef BERTH_CLI_BLOCK_MODEL_H
#define BERTH_CLI_BLOCK_MODEL_H

#include <berth/torus_table.h>

#include "cli/live/live.h"

struct block_job {
	uint32_t id;
	struct berth_placement place;
};

/* The block whose wires the plugin keeps for the foremost waiting job. */
struct block_plan {
	uint32_t job; /* 0 if there is none */
	time_t start;
	struct berth_placement place;
};

/* The toruses and what is on them. It is never freed, so make it static. */
struct block_model {
	const struct live *live; /* NULL offline */
	struct berth_site *site;
	struct berth_block_table *table; /* its keys are the jobs */
	struct block_job **jobs;
	size_t job_count;
	struct block_plan plan;
	uint64_t *up,
		*usable;   /* nodes: sound; and without a job that the block table does not know */
	bool state_unread; /* so faults and idle blocks are missing */
};

/* Whether the cluster's SelectType is the torus plugin. */
bool runs_torus(const struct live *live);

/* Reads berth.conf and bluegene.conf beside a slurm.conf. NULL, with *error, if they are wrong. */
struct berth_site *site_beside(const char *slurm_conf, const char *const *names, uint32_t count,
			       struct berth_conf_error *error);

/* Fills a zeroed model from the files, the saved state and the running jobs. */
void model_from_cluster(struct block_model *model, const struct live *live);

/* Fills one with an empty machine. With `dims`, the file is a bluegene.conf. */
void model_from_file(struct block_model *model, const char *path, const char *dims);

/* Adds a job that is in that place. */
void model_add_job(struct block_model *model, uint32_t id, const struct berth_placement *place);

/* Whether the job is running or suspended. */
bool holds_nodes(const slurm_job_info_t *job);

/* Adds the failed cnodes that the job's comment lists. */
void model_add_failures(const struct block_model *model, const slurm_job_info_t *job);

/* The running job with this id, which is NULL if the user gave none. */
const struct block_job *named_job(const struct block_model *model, const char *id);

/* The block's name, for the caller to free. */
char *place_name(const struct block_model *model, const struct berth_placement *place);

/* The set of its nodes, for the caller to free. */
uint64_t *nodes_of_block(const struct block_model *model, const struct berth_block *block);

/* The names of a set of nodes as a list of hosts, for the caller to free. */
char *host_list_of(const struct block_model *model, const uint64_t *nodes);

/* Likewise for a block's. */
char *node_list(const struct block_model *model, const struct berth_block *block);

#endif
