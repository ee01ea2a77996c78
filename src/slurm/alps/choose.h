/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ALPS plugin's part in select_p_job_test(). */
#ifndef BERTH_SLURM_ALPS_CHOOSE_H
#define BERTH_SLURM_ALPS_CHOOSE_H

#include "slurm/alps/node_map.h"
#include "slurm/alps/shared.h"
#include "slurm/job_test/call.h"
#include "slurm/sync/buffer.h"

/* Set the first two, and zero the rest. */
struct node_choice {
	struct alps *alps;
	struct node_map *map;
	BUFFER(uint16_t) free_cpus; /* by rank */
	bitstr_t *candidates;	    /* the close nodes that are being tried */
};

/* Puts the test to `inner`, up to three times, and returns Slurm's code. */
int choose_nodes(struct node_choice *choice, struct job_test *test,
		 int (*inner)(struct job_test *test));

/* Frees its buffers. */
void choose_free(struct node_choice *choice);

#endif
