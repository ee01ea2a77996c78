/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The torus plugin's part of the adapter. Unless noted, calls are made under
 * slurmctld's node write lock, which is all that guards this state.
 */
#ifndef BERTH_SLURM_TORUS_H
#define BERTH_SLURM_TORUS_H

#include "slurm/sync/adapter.h"

#include <berth/torus_command.h>

struct torus_state {
	struct berth_site *site; /* NULL if the configuration is unusable */
	struct berth_block_table *table;
	uint64_t *cells, *outside; /* room for a set of cells; the nodes that are in no torus */
	char *folder;		   /* of the state and the commands */
	bool stood_by;		   /* another controller may have changed the state since */
};

extern struct torus_state torus;

/* setup.c */
void torus_configure(void);
void torus_reset(void);
void torus_free(void);

/* place.c */
bool torus_frame(const struct job_test *test, struct job_request *asked, struct berth_query *query);
void torus_amend(const struct job_test *test, struct berth_decision *decision);
bool partition_has_torus(const part_record_t *partition);
/* Hands over the block that was last chosen for this job to start in, once. */
bool take_pending_placement(const job_record_t *job, struct berth_placement *placement);
void selection_reset(void);
const struct berth_chooser *torus_reservation_chooser(const uint64_t *candidates);

/* plan.c */
void plan_note(const struct job_test *test, const struct berth_block *block, time_t start);
/* The block whose wires the job must leave alone if it starts then, or NULL. */
const struct berth_block *plan_in_force(const struct job_test *test, time_t start);
void plan_forget(void);

/* label.c */
void label_job(job_record_t *job, const struct berth_placement *placement);
void unlabel_job(job_record_t *job);
/* False if it has no block, or none that this site has. */
bool read_label(const job_record_t *job, struct berth_placement *placement);

/* jobs.c */
void torus_commit(job_record_t *job);
void torus_release(job_record_t *job);
/* False unless the job runs in a block that this site has. */
bool block_of(const job_record_t *job, struct berth_placement *placement);
/* Those whose blocks have booted. */
void let_jobs_start(void);
void held_jobs_free(void);

/* evict.c */
/* Empties the blocks with failed cnodes whose jobs all yield to a reboot. */
void hasten_reboots(void);
void end_jobs(const struct berth_block_command *command);
void abandon_block(const struct berth_block *block, const char *nodes);

/* boot.c: the agent's own. Only boots_review() needs, or may have, Slurm's locks. */
void boots_review(void);
/* True if one has ended. */
bool boots_poll(void);
void boots_stop(void);

/* files.c: no lock is needed. */
char *read_file(const char *path);
bool replace_file(const char *path, const char *text);

/* agent.c */
void agent_start(void);
void agent_wake(void);
void agent_stop(void);

#endif
