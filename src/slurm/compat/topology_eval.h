/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asks a topology plugin to choose among nodes, on releases whose plugins do that. */
#ifndef BERTH_SLURM_TOPOLOGY_EVAL_H
#define BERTH_SLURM_TOPOLOGY_EVAL_H

#include "slurm/compat/release.h"

#include <berth/network.h>

struct topology_question {
	const job_record_t *job;
	uint32_t node_count;
	struct berth_node_filter_totals need;
	const uint64_t *nodes;				    /* those that have room */
	const uint32_t *tasks;				    /* that each could hold */
	uint32_t (*gres_on)(uint32_t node, uint32_t total); /* what one could add to a total */
	bool with_totals; /* tell the plugin of the job's GRES totals too */
};

/* Returns the plugin's answer, and leaves its choice in `chosen`. */
int ask_topology_plugin(const struct topology_question *question, bitstr_t *chosen);

#endif
