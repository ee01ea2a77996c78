/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads what a job asks for. */
#ifndef BERTH_SLURM_REQUEST_H
#define BERTH_SLURM_REQUEST_H

#include "slurm/compat/release.h"

#include <berth/cluster.h>

struct job_test;

struct job_request {
	struct berth_job_record record;
	struct berth_request request;
	uint16_t select_type; /* the CR_* bits that apply */
	struct berth_gres gres[BERTH_MAX_GRES];
};
void apply_job_defaults(job_record_t *job);
/* False, with the cause in the log, if the request is beyond Berth's limits. */
bool read_request(const struct job_test *test, struct job_request *out);
void log_request(const job_record_t *job, const struct job_request *asked);
/* For job_resources' ncpus; the job's total_cpus must have been set. */
uint32_t needed_cpus(const job_record_t *job, const struct job_request *asked,
		     const struct berth_allocation *allocation);
void request_free(void);

#endif
