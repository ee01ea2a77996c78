/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads what a job asks for. */
#ifndef BERTH_SLURM_REQUEST_H
#define BERTH_SLURM_REQUEST_H

#include "slurm/compat/release.h"

#include <berth/cluster.h>

/* A job, with the counts of nodes that the controller passes beside it. */
struct request_source {
	job_record_t *job;
	uint32_t min_nodes, max_nodes, wanted_nodes;
	time_t now;
};

/* It points into itself, so it must not be moved. */
struct job_request {
	struct berth_job_record record;
	struct berth_request request;
	uint16_t select_type; /* the CR_* bits that apply */
	struct berth_gres gres[BERTH_MAX_GRES];
};

/* Fills in the fields of a job that slurmctld leaves to the select plugin, such as DefCpuPerGPU. */
void apply_job_defaults(job_record_t *job);
/* False if the request names more than BERTH_MAX_GRES kinds of GRES. */
bool read_request(const struct request_source *source, struct job_request *out);
/* Logs the counts that were read, at debug level. */
void log_request(const job_record_t *job, const struct job_request *asked);
/* For job_resources' ncpus; the job's total_cpus must have been set. */
uint32_t needed_cpus(const job_record_t *job, const struct job_request *asked,
		     const struct berth_allocation *allocation);
/* Frees what the last request may point to. */
void request_free(void);

#endif
