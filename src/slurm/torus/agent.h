/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The torus plugin's thread. */
#ifndef BERTH_SLURM_TORUS_AGENT_H
#define BERTH_SLURM_TORUS_AGENT_H

#include <pthread.h>

#include "slurm/torus/boot.h"
#include "slurm/torus/jobs.h"
#include "slurm/torus/plan.h"

/* Set the first three, and zero the rest. */
struct torus_agent {
	struct torus_machine *machine;
	struct held_jobs *held;
	struct plan *plan;

	pthread_t thread;
	bool started;
	bool stopping, woken; /* atomic */

	/* The thread's own. */
	struct boots boots;
	char *saved; /* what the state file holds */
	bool save_failed;
	time_t reviewed;    /* when it last looked at the reservations */
	uint32_t shapeless; /* those that were then left waiting for a block */
};

/* Does nothing if it runs already. A failure is logged. */
void agent_start(struct torus_agent *agent);

/* Has it look at the block table soon, and save it. Needs no lock. */
void agent_wake(struct torus_agent *agent);

/* Ends its boots, and waits for the thread. */
void agent_stop(struct torus_agent *agent);

#endif
