/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's reservation id, as it stands in the job's own record. */
#ifndef BERTH_SLURM_ALPS_LABEL_H
#define BERTH_SLURM_ALPS_LABEL_H

#include "slurm/compat/release.h"

/* The id in its environment, or 0. */
uint32_t labelled_reservation(const job_record_t *job);

/* Sets BASIL_RESERVATION_ID; 0 removes it. */
void label_environment(job_record_t *job, uint32_t reservation);

/* Shows the id in SystemComment; 0 as "none". `why` may be NULL. */
void label_comment(job_record_t *job, uint32_t reservation, const char *why);

/* Shows why the job waits for ALPS, in SystemComment and as its reason. NULL ends that. */
void label_wait(job_record_t *job, const char *cause);

/* Keeps the reason in step with the note from its first node. True if there is a note. */
bool label_note(job_record_t *job);

#endif
