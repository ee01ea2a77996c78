/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The SPANK plugin's calls to slurmctld. Each returns false, with errno set, if it fails. */
#ifndef BERTH_SLURM_ALPS_STANDING_H
#define BERTH_SLURM_ALPS_STANDING_H

#include <stdbool.h>
#include <stdint.h>

/* What slurmctld says of a job. */
struct standing {
	uint32_t reservation; /* or 0 */
	bool needs_none;      /* another select plugin started it */
	bool has_note;	      /* in its AdminComment */
};

/* A job that is neither running nor suspended has all zeros. */
bool ask_standing(uint32_t job_id, struct standing *standing);

/* Notes in AdminComment why the job waits, if it still has that reservation. NULL ends that. */
bool note_job_wait(uint32_t job_id, uint32_t reservation, const char *cause);

#endif
