/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Why each unused part of a node is unused. */
#ifndef BERTH_CLI_MAP_CAUSES_H
#define BERTH_CLI_MAP_CAUSES_H

#include "cli/map/ordinary_job.h"

/* Some GPUs that are neither used nor free. */
struct cause {
	const char *type; /* or NULL */
	enum condition condition;
	const char *why;
	uint64_t gpus;
};

struct node_use {
	struct figures figures;
	struct cause *causes;
	size_t cause_count;
	const char *why; /* a claim on the whole node, or NULL */
	bool estimated;	 /* the causes rest on something that Slurm does not show */
};

/* A node, as the job finds it. */
struct node_use judge_node(struct live *live, uint32_t node, const struct claims *claims,
			   const struct ordinary_job *job);

/* Whether the job of `a` comes nearer to having the node than that of `b`. */
bool is_more_open(const struct node_use *a, const struct node_use *b);

/* Frees its arrays. */
void node_use_free(struct node_use *use);

#endif
