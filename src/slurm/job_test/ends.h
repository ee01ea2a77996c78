/* SPDX-License-Identifier: GPL-2.0-or-later */
/* When running jobs are expected to end. */
#ifndef BERTH_SLURM_ENDS_H
#define BERTH_SLURM_ENDS_H

#include <stdint.h>

struct job_test;

/* Brings the index's end times up to date, as Slurm moves them without notice. */
void refresh_ends(const struct job_test *test);

/* A job's end, as of the last refresh. Only for a reservation can it lie in the past. */
int64_t end_of(void *record);

#endif
