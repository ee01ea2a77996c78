/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of berth block. Failures exit with a message. */
#ifndef BERTH_CLI_BLOCK_BLOCK_H
#define BERTH_CLI_BLOCK_BLOCK_H

#include <berth/torus_explain.h>
#include <berth/torus_command.h>

#include "cli/live/live.h"
#include "cli/text.h"

struct block_options {
	const char *conf, *dims; /* of a machine to try offline */
	const char *picture;
	const char *job;
	bool draw;
	int word_count; /* after the action */
	char **words;
};

struct block_job {
	uint32_t id;
	struct berth_placement place;
};

/* The toruses and what is on them. It is never freed, so make it static. */
struct block_model {
	const struct live *live; /* NULL offline */
	struct berth_site *site;
	struct berth_block_table *table; /* its keys are the jobs */
	struct block_job **jobs;
	size_t job_count;
	uint64_t *up,
		*usable;   /* nodes: sound; and without a job that the block table does not know */
	bool state_unread; /* so faults and idle blocks are missing */
};

/* floor.c */
bool runs_torus(const struct live *live);
/* Reads berth.conf and bluegene.conf beside a slurm.conf. NULL, with *error, if they are wrong. */
struct berth_site *site_beside(const char *slurm_conf, const char *const *names, uint32_t count,
			       struct berth_conf_error *error);
void model_from_cluster(struct block_model *model, const struct live *live);
void model_from_file(struct block_model *model, const char *path, const char *dims);
void model_add_job(struct block_model *model, uint32_t id, const struct berth_placement *place);
/* The caller frees these: a block's name, its set of nodes, and their names. */
char *place_name(const struct block_model *model, const struct berth_placement *place);
uint64_t *nodes_of_block(const struct block_model *model, const struct berth_block *block);
char *node_list(const struct block_model *model, const struct berth_block *block);

/* request.c */
struct block_request {
	struct berth_block_spec spec;
	struct berth_block_query query;
};
/* Reads "16", "geometry=2x2x4,norotate" or "8,conn=mesh". */
void read_block_request(const struct block_model *model, const char *text,
			struct block_request *request);
/* The caller frees the text. */
char *describe_hindrance(const struct block_model *model, const struct berth_block_query *query,
			 const struct berth_hindrance *hindrance);
void try_requests(struct block_model *model, const struct block_options *options);

/* list.c, draw.c, inside.c and operate.c */
void list_blocks(const struct block_model *model);
void draw_as_text(const struct block_model *model);
void draw_as_svg(const struct block_model *model, const char *path);
void print_box(const struct block_model *model, const struct block_options *options);
void print_steps(const struct block_model *model, const struct block_options *options);
void operate(const struct block_model *model, const char *action,
	     const struct block_options *options);

#endif
