/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A test that Berth can answer without writing to anything of Slurm's. */
#ifndef BERTH_SLURM_SHADOW_TEST_COPY_H
#define BERTH_SLURM_SHADOW_TEST_COPY_H

#include "slurm/job_test/call.h"
#include "slurm/sync/gres.h"

/* It has its own of all that job_test() writes, and shares the rest. It must not be moved. */
struct test_copy {
	struct job_test test;
	job_record_t job;
	__typeof__(*((job_record_t *)NULL)->details) details;
	multi_core_data_t layout;
	list_t *victims;
	uint32_t gres_count;
	gres_state_t gres[MAX_GRES_ENTRIES];
	gres_job_state_t gres_states[MAX_GRES_ENTRIES];
};

/* Copies a test, whose job must have details. */
void test_copy_make(struct test_copy *copy, const struct job_test *original);
/* Makes it ready to be asked again, with these candidates. */
void test_copy_narrow(struct test_copy *copy, bitstr_t *nodes);
/* Frees what the copy owns. */
void test_copy_free(struct test_copy *copy);

#endif
