/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The ALPS side of the adapter.
 *
 * Slurm's calls only tell the mirror what has happened. Workers talk to ALPS and
 * hold no lock meanwhile. The agent brings the results to Slurm. Whoever needs
 * both takes Slurm's locks first, and never calls Slurm's job or node functions
 * with the mirror locked, since those call the plugin.
 */
#ifndef BERTH_SLURM_ALPS_H
#define BERTH_SLURM_ALPS_H

#include "slurm/sync/adapter.h"
#include "slurm/compat/controller.h"

#include "apbasil/apbasil.h"

#include <berth/basil_mirror.h>

#include <pthread.h>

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
};

extern struct alps alps;

/* Gives alps.mirror, and the time. */
struct berth_mirror *lock_mirror(int64_t *now);
/* For after a change: it also wakes a worker. */
void unlock_and_wake(void);

/* setup.c */
void alps_before_node_init(void);
void alps_after_reconfigure(void);
void alps_shut_down(void);

/* workers.c */
void workers_start(void);
void workers_join(void);

/* agent.c */
bool alps_start_thread(pthread_t *thread, void *(*run)(void *));
void agent_start(void);
void agent_join(void);

/* lease.c: false means ask again. After `timeout`, or on an error, it goes on regardless. */
bool lease_try(const char *path, int64_t timeout, int *fd);

/* life_cycle.c */
int alps_job_begin(job_record_t *job);
void alps_job_recover(job_record_t *job);
void alps_job_end(job_record_t *job);
bool alps_job_waits(const job_record_t *job);
int alps_job_suspend(job_record_t *job, bool suspended);
void alps_job_signal(job_record_t *job, int signal);
void alps_deliver_results(void);
void alps_forget_vanished_jobs(void);

/* describe.c: the hosts are xmalloc'ed. */
struct berth_mirror_job describe_job(const job_record_t *job);

/* label.c: the reservation id in the job's record, which Slurm saves. */
uint32_t labelled_reservation(const job_record_t *job);
void label_environment(job_record_t *job, uint32_t reservation);
/* 0 is shown as "none". `why` may be NULL. */
void label_comment(job_record_t *job, uint32_t reservation, const char *why);

/* node_map.c: Slurm's nodes as ALPS sees them. Used under Slurm's node write lock. */
struct alps_node {
	uint32_t nid;
	bool has_nid;
	enum berth_basil_condition condition;
	bool differs;		/* from slurm.conf */
	bool set_down;		/* by Berth */
	int64_t unusable_since; /* or 0 */
};

struct node_map {
	struct alps_node *nodes; /* by Slurm's index */
	uint32_t count;
	uint32_t *ranked; /* the indexes in ALPS's order */
	uint32_t ranked_count;
	bitstr_t *unusable, *releasing;
	struct berth_mirror_counts seen;
	size_t unlisted; /* batch nodes that slurm.conf lacks */
};

extern struct node_map node_map;

void node_map_reset(void);
/* With the mirror locked. Cheap if nothing has changed. */
void node_map_refresh(const struct berth_mirror *mirror, int64_t now);
void node_map_free(void);

/* node_states.c */
void alps_review_nodes(void);

/* choose.c */
int alps_job_test(struct job_test *test, int (*inner)(struct job_test *test));
void choose_free(void);

#endif
