/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What berth map shows. */
#ifndef BERTH_CLI_MAP_CHART_H
#define BERTH_CLI_MAP_CHART_H

#include <stdio.h>

#include "cli/map/causes.h"

struct chart_node {
	const char *name;
	const char *comment, *reason; /* or NULL */
	uint32_t index;
	bool up;
	struct node_use use; /* through the partition that is most open */
};

struct chart_group {
	const char *name; /* NULL for the nodes that are on no switch */
	struct chart_node *nodes;
	size_t node_count;
	struct figures figures;
};

struct chart_partition {
	const char *name;
	bool up;
	uint64_t *nodes;
	struct figures figures; /* as a chart of it alone would have them */
	size_t node_count;
};

struct chart {
	const char *cluster;
	const char *partition; /* or NULL */
	time_t time;
	struct chart_group *groups;
	struct chart_partition *partitions;
	size_t group_count, partition_count, node_count;
	struct figures figures;
	bool estimated; /* for some node */
};

struct chart_options {
	const char *partition; /* or NULL for all */
	uint32_t minutes;      /* of the ordinary job, or 0 for the default */
};

/* Reads the cluster, or one partition of it. The chart is never freed, so make it static. */
void chart_load(struct chart *chart, const struct chart_options *options);

#endif
