/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What berth map shows. */
#ifndef BERTH_CLI_MAP_CHART_H
#define BERTH_CLI_MAP_CHART_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum resource {
	CORES,
	MEMORY, /* MB */
	GPUS,
	RESOURCES,
};

enum condition {
	USED,
	FREE,
	STRANDED,
	DOWN, /* unused, on a node that takes no jobs */
	CONDITIONS,
};

extern const char *const resource_names[RESOURCES];
extern const char *const condition_names[CONDITIONS];

struct figures {
	uint64_t of[RESOURCES][CONDITIONS];
};

struct chart_node {
	const char *name;
	const char *comment, *reason; /* or NULL */
	bool up;
	struct figures figures;
};

struct chart_group {
	const char *name; /* NULL for the nodes that are on no switch */
	struct chart_node *nodes;
	size_t node_count;
	struct figures figures;
};

struct chart {
	const char *cluster;
	const char *partition; /* or NULL */
	struct chart_group *groups;
	size_t group_count, node_count;
	struct figures figures;
	bool guessed; /* some cores belong to hidden jobs, and might lie on other sockets */
};

/* Reads the cluster, or one partition of it. */
void chart_load(struct chart *chart, const char *partition);

/* Adds each figure of `part` to that of `sum`. */
void add_figures(struct figures *sum, const struct figures *part);

/* How much there is of the resource, in all conditions. */
uint64_t total_of(const struct figures *figures, enum resource resource);

struct amount_text {
	char text[24];
};

/* Memory is rounded, and has its unit. */
struct amount_text amount_text(enum resource resource, uint64_t amount);

#endif
