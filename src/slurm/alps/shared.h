/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What Slurm's calls and the ALPS plugin's threads share.
 *
 * Slurm's calls only tell the mirror what has happened. Workers talk to ALPS and
 * hold no lock meanwhile. The agent brings the results to Slurm. Whoever needs
 * both takes Slurm's locks first, and never calls Slurm's job or node functions
 * with the mirror locked, since those call the plugin.
 */
#ifndef BERTH_SLURM_ALPS_SHARED_H
#define BERTH_SLURM_ALPS_SHARED_H

#include <berth/basil_mirror.h>
#include <pthread.h>

#include "apbasil/apbasil.h"

#define MS_PER_SECOND INT64_C(1000)

struct alps {
	pthread_mutex_t mutex; /* for all that follows */
	pthread_cond_t work, task_done;
	struct berth_mirror *mirror; /* replaced only under Slurm's locks too; may be NULL */
	struct alps_link link;
	bool has_conf;
	char *lease_path;
	bool active; /* the workers may talk to ALPS */
	unsigned busy_workers;
	bool closing;
	bool wants_review;    /* of jobs and nodes, by the agent */
	bool has_barred_jobs; /* some pending job may show a wait for ALPS */
};

/* Takes the mutex. Gives the mirror, which may be NULL, and the time. */
struct berth_mirror *lock_mirror(struct alps *alps, int64_t *now);

/* For after a change: it also wakes a worker. */
void unlock_and_wake(struct alps *alps);

/* Logs a failure. */
bool alps_start_thread(pthread_t *thread, void *(*run)(void *), void *context);

#endif
